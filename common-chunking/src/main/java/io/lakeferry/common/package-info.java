/** What every part of Lakeferry shares. */
@NullMarked
package io.lakeferry.common;

import org.jspecify.annotations.NullMarked;
