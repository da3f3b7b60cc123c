/** The binlog as a change log: positions, transactions and the history of table definitions. */
@NullMarked
package io.lakeferry.source.mysql.log;

import org.jspecify.annotations.NullMarked;
