package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Items;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.RestCatalog;
import java.util.List;
import org.apache.iceberg.TableUtil;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogIT {
  @ParameterizedTest(name = "{0} catalog, format version {1}")
  @CsvSource({"jdbc, 2, PARQUET", "jdbc, 3, PUFFIN", "rest, 2, PARQUET", "rest, 3, PUFFIN"})
  void changesBecomeDeletesByPosition(String type, int version, String deleteFormat) {
    try (RestCatalog rest = type.equals("rest") ? new RestCatalog() : null;
        Pipeline pipeline = Pipeline.builder().restCatalog(rest).create()) {
      pipeline.sink("iceberg.tables.auto-create-props.format-version", version);

      Items.mirror(pipeline);

      assertThat(TableUtil.formatVersion(pipeline.lake().table("items"))).isEqualTo(version);
      // Content 1 is position deletes; 2 would be equality deletes.
      assertThat(
              pipeline
                  .lake()
                  .query("SELECT DISTINCT content, file_format FROM public.items.all_delete_files"))
          .containsExactly(List.of("1", deleteFormat));
    }
  }
}
