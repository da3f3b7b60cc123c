/** The source connectors' Connect classes and settings, shared by every database. */
@NullMarked
package io.lakeferry.source;

import org.jspecify.annotations.NullMarked;
