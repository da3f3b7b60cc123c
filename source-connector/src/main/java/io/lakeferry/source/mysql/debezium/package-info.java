/** Fetches the binlog's events, undecoded, with Debezium's binlog client in its embedded engine. */
@NullMarked
package io.lakeferry.source.mysql.debezium;

import org.jspecify.annotations.NullMarked;
