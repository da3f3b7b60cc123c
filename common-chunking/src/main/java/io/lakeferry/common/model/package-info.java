/** Tables, columns, types and changes, independent of any database or lake format. */
@NullMarked
package io.lakeferry.common.model;

import org.jspecify.annotations.NullMarked;
