/** Splits MySQL and MariaDB tables into chunks and reads them. */
@NullMarked
package io.lakeferry.source.mysql.load;

import org.jspecify.annotations.NullMarked;
