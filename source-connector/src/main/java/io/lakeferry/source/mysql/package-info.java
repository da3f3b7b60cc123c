/** The source for MySQL and MariaDB. */
@NullMarked
package io.lakeferry.source.mysql;

import org.jspecify.annotations.NullMarked;
