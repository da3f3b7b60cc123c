package io.lakeferry.source.postgres.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.lakeferry.common.model.LakeType;
import org.junit.jupiter.api.Test;
import org.postgresql.core.Oid;

class PgTypesTest {
  /** Built-in types need no connection. */
  private final PgTypes types = new PgTypes(null);

  @Test
  void wideningKeepsTheFamily() {
    assertThat(family(Oid.INT2, -1)).isEqualTo(family(Oid.INT8, -1));
    assertThat(family(Oid.FLOAT4, -1)).isEqualTo(family(Oid.FLOAT8, -1));
    assertThat(family(Oid.VARCHAR, 9)).isEqualTo(family(Oid.TEXT, -1));
    assertThat(family(Oid.NUMERIC, numeric(5, 2))).isEqualTo(family(Oid.NUMERIC, numeric(9, 2)));
    assertThat(family(Oid.TIMESTAMP, 6)).isEqualTo(family(Oid.TIMESTAMP, -1));
  }

  @Test
  void aChangeThatAltersValuesLeavesTheFamily() {
    assertThat(family(Oid.BPCHAR, 9)).isNotIn(family(Oid.TEXT, -1), family(Oid.BPCHAR, 10));
    assertThat(family(Oid.JSON, -1)).isNotEqualTo(family(Oid.JSONB, -1));
    assertThat(family(Oid.NUMERIC, numeric(50, 2)))
        .isNotEqualTo(family(Oid.NUMERIC, numeric(51, 3)));
    assertThat(family(Oid.TIMESTAMP, 6))
        .isNotIn(family(Oid.TIMESTAMP, 0), family(Oid.TIMESTAMPTZ, 6));
    assertThat(types.resolve(Oid.FLOAT4, -1, LakeType.STRING).family())
        .isNotEqualTo(types.resolve(Oid.FLOAT8, -1, LakeType.STRING).family());
  }

  @Test
  void onlyANumericAsADecimalMayReadAsNull() {
    assertThat(types.resolve(Oid.NUMERIC, numeric(5, 2), null).mayReadAsNull()).isTrue();
    assertThat(types.resolve(Oid.NUMERIC, -1, LakeType.decimal(5, 2)).mayReadAsNull()).isTrue();
    assertThat(types.resolve(Oid.NUMERIC, -1, null).mayReadAsNull()).isFalse();
    assertThat(types.resolve(Oid.INT4, -1, LakeType.decimal(5, 2)).mayReadAsNull()).isFalse();
  }

  @Test
  void aHintThatDoesNotSuitIsRefusedWithTheRemedy() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> types.resolve(Oid.FLOAT8, -1, LakeType.decimal(5, 2)))
        .withMessageContainingAll("decimal(5,2)", "double", "type.hints");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> types.resolve(Oid.INT4, -1, LakeType.DATE));
  }

  private String family(int oid, int typmod) {
    return types.resolve(oid, typmod, null).family();
  }

  private static int numeric(int precision, int scale) {
    return (precision << 16 | scale) + 4;
  }
}
