/** MySQL's and MariaDB's types, and what they become in the lake. */
@NullMarked
package io.lakeferry.source.mysql.types;

import org.jspecify.annotations.NullMarked;
