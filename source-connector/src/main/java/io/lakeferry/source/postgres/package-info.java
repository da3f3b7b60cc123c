/** The PostgreSQL source: its Connect classes, settings and connections. */
@NullMarked
package io.lakeferry.source.postgres;

import org.jspecify.annotations.NullMarked;
