/** The life cycle of Debezium's embedded engine, for the databases that use it. */
@NullMarked
package io.lakeferry.source.debezium;

import org.jspecify.annotations.NullMarked;
