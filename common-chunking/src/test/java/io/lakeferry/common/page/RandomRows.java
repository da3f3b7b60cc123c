package io.lakeferry.common.page;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.row.ChangeCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Schemas and values of every type, with their edges. */
public final class RandomRows {
  static final List<LakeType> SCALARS =
      List.of(
          LakeType.BOOLEAN,
          LakeType.INT,
          LakeType.LONG,
          LakeType.FLOAT,
          LakeType.DOUBLE,
          LakeType.decimal(9, 2),
          LakeType.decimal(38, 10),
          LakeType.STRING,
          LakeType.BINARY,
          LakeType.DATE,
          LakeType.TIME,
          LakeType.TIMESTAMP,
          LakeType.TIMESTAMPTZ);

  private final Random random;

  public RandomRows(long seed) {
    random = new Random(seed);
  }

  public TableSchema schema() {
    List<Column> columns = new ArrayList<>();
    for (int i = random.nextInt(12); i >= 0; i--) {
      LakeType type = SCALARS.get(random.nextInt(SCALARS.size()));
      columns.add(
          new Column("çol \"" + i, random.nextInt(4) == 0 ? LakeType.listOf(type) : type, true));
    }
    return new TableSchema(
        columns,
        columns.stream().map(Column::name).filter(name -> random.nextInt(4) == 0).toList());
  }

  public Object[] row(TableSchema schema) {
    return schema.columns().stream().map(column -> value(column.type())).toArray();
  }

  Change change(ChangeCodec codec) {
    Object[] row = row(codec.schema());
    Object[] key = codec.keyCells(row(codec.schema()));
    return switch (random.nextInt(5)) {
      case 0 -> new Change.Insert(row);
      case 1 -> new Change.Delete(key);
      case 2 -> new Change.Truncate();
      default -> {
        row[random.nextInt(row.length)] = Unchanged.VALUE;
        yield new Change.Update(
            random.nextBoolean() ? key : null,
            row,
            random.nextBoolean() ? row(codec.schema()) : null);
      }
    };
  }

  private Object value(LakeType type) {
    if (random.nextInt(6) == 0) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case INT, DATE ->
          random.nextInt(9) == 0 ? Integer.MIN_VALUE : random.nextInt() >> random.nextInt(32);
      case TIME -> Math.floorMod(random.nextLong(), 86_400_000_000L);
      case LONG, TIMESTAMP, TIMESTAMPTZ ->
          random.nextInt(9) == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
      case FLOAT -> random.nextInt(9) == 0 ? Float.NaN : (float) random.nextGaussian();
      case DOUBLE -> random.nextInt(9) == 0 ? -0.0 : random.nextGaussian() * 1e300;
      case DECIMAL -> {
        BigInteger digits = new BigInteger(random.nextInt(type.precision() * 3), random);
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
      }
      case STRING -> "a\0é𝄞".repeat(random.nextInt(20));
      case BINARY, FIELDS -> bytes(random.nextInt(40));
      case LIST ->
          IntStream.range(0, random.nextInt(4)).mapToObj(i -> value(type.elementType())).toList();
    };
  }

  byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
