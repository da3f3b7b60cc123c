/** The MongoDB source: its settings, its connection and its catalog. */
@NullMarked
package io.lakeferry.source.mongodb;

import org.jspecify.annotations.NullMarked;
