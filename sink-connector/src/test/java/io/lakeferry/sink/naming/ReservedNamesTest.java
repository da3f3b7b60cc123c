package io.lakeferry.sink.naming;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class ReservedNamesTest {
  /** So a newer Iceberg that reserves another name fails here. */
  @Test
  void everyMetadataColumnOfIcebergIsRenamedAndCanBeToldFromItsLookalikes()
      throws IllegalAccessException {
    List<String> reserved = new ArrayList<>(List.of(MetadataColumns.PARTITION_COLUMN_NAME));
    for (Field constant : MetadataColumns.class.getFields()) {
      if (constant.get(null) instanceof NestedField field && field.name().startsWith("_")) {
        reserved.add(field.name());
      }
    }

    assertThat(reserved).contains("_deleted", "_row_id", "_change_type");
    for (String name : reserved) {
      for (String column : List.of(name, name.toUpperCase(Locale.ROOT), name + "_", name + "__")) {
        assertThat(ReservedNames.inLake(column)).isEqualTo(column + "_");
        assertThat(ReservedNames.inSource(column + "_")).isEqualTo(column);
      }
    }
  }

  @Test
  void otherNamesStay() {
    for (String name :
        List.of("file", "file_path", "pos", "_files", "__file", "_source_file", "a_")) {
      assertThat(ReservedNames.inLake(name)).isEqualTo(name);
      assertThat(ReservedNames.inSource(name)).isEqualTo(name);
    }
  }
}
