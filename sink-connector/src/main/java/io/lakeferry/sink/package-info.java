/** The sink connectors' Connect classes and settings, shared by every lake format. */
@NullMarked
package io.lakeferry.sink;

import org.jspecify.annotations.NullMarked;
