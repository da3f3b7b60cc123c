package io.lakeferry.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RowHasherTest {
  @Test
  void wideningAColumnOrAddingAnEmptyOneChangesNoHash() {
    assertThat(hash(1, 0.5f, new BigDecimal("1.50")))
        .isEqualTo(hash(1L, 0.5d, new BigDecimal("1.5"), null));
  }

  @Test
  void rowsThatLookAlikeDiffer() {
    assertThat(
            List.of(
                hash("ab", "c"),
                hash("a", "bc"),
                hash("c", "ab"),
                hash("", null),
                hash(null, ""),
                hash(null, null),
                hash(null, 0.0),
                hash(null, -0.0),
                hash(List.of("a"), List.of()),
                hash(List.of(), List.of("a")),
                hash(Arrays.asList("a", null), List.of()),
                hash(new BigDecimal("10"), null),
                hash(new BigDecimal("1.0"), null)))
        .doesNotHaveDuplicates();
  }

  private static long hash(@Nullable Object... row) {
    List<Column> columns =
        Stream.of("a", "b", "c", "d")
            .limit(row.length)
            .map(name -> new Column(name, LakeType.STRING, true))
            .toList();
    return new RowHasher(new TableSchema(columns, List.of())).row(row);
  }
}
