package io.lakeferry.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowDigestTest {
  @Test
  void ignoresTheOrderOfRows() {
    assertThat(digest(row(1, "a"), row(2, "b"))).isEqualTo(digest(row(2, "b"), row(1, "a")));
  }

  @Test
  void seesEveryKindOfDifference() {
    assertThat(
            List.of(
                digest(row(1, "a"), row(2, "b")),
                digest(row(1, "b"), row(2, "a")),
                digest(row(1, "a"), row(1, "a")),
                digest(row(2, "b"), row(2, "b")),
                digest(row(1, null)),
                digest(row(1, "")),
                digest(row(1, "null")),
                digest(row("a,", "b")),
                digest(row("a", ",b"))))
        .doesNotHaveDuplicates();
  }

  private static Object[] row(Object... values) {
    return values;
  }

  private static RowDigest digest(Object[]... rows) {
    RowDigest.Sum sum = new RowDigest.Sum();
    for (Object[] row : rows) {
      Arrays.stream(row).forEach(sum::value);
      sum.endRow();
    }
    return sum.result();
  }
}
