/** What a source keeps in Connect's offset store. docs/formats.md describes it. */
@NullMarked
package io.lakeferry.source.offset;

import org.jspecify.annotations.NullMarked;
