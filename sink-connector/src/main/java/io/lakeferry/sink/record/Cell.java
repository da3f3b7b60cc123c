package io.lakeferry.sink.record;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import org.jspecify.annotations.Nullable;

/**
 * A field's value in the lake's terms.
 *
 * @param type null only for a NULL that came without a schema
 */
record Cell(@Nullable LakeType type, @Nullable Object value) {
  boolean hasValue() {
    return value != null && value != Unchanged.VALUE;
  }
}
