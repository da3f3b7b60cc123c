/** How both connectors define, check and read their settings. */
@NullMarked
package io.lakeferry.common.config;

import org.jspecify.annotations.NullMarked;
