/** What the binlog's statements do to tables. One that is not understood leads to a reload. */
@NullMarked
package io.lakeferry.source.mysql.log.ddl;

import org.jspecify.annotations.NullMarked;
