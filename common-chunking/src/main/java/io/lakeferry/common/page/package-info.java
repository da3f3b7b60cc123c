/** Pages: what a source sends to a sink. docs/formats.md describes their bytes. */
@NullMarked
package io.lakeferry.common.page;

import org.jspecify.annotations.NullMarked;
