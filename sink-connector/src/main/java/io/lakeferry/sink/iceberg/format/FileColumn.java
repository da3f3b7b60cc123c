package io.lakeferry.sink.iceberg.format;

import io.lakeferry.common.model.LakeType;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A column as one file stores it, or as a reader wants it.
 *
 * @param field the table's field, which gives the ids and says whether NULL is allowed
 * @param type the type of the cells, which may be narrower than the field's
 */
public record FileColumn(NestedField field, LakeType type) {}
