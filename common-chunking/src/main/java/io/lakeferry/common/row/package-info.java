/**
 * Rows and changes in Avro's binary encoding. Each cell is a union of null, its value and
 * "unchanged".
 */
@NullMarked
package io.lakeferry.common.row;

import org.jspecify.annotations.NullMarked;
