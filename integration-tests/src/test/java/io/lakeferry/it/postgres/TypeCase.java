package io.lakeferry.it.postgres;

import io.lakeferry.common.model.LakeType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A column type, with values and what the lake must hold for them.
 *
 * @param name a legal name for a table or a column, unique in the catalogue
 * @param hint the column's entry in {@code type.hints}, or null
 */
public record TypeCase(
    String name, String sqlType, LakeType lakeType, LakeType hint, List<Value> values) {
  /**
   * @param sql an expression of the column's type
   * @param expected of the class that the lake type's kind names
   * @param exact false if the lake's value does not give back the source's text
   */
  public record Value(String sql, Object expected, boolean exact) {}

  /** A case with a NULL and no other value yet. */
  static TypeCase of(String name, String sqlType, LakeType lakeType) {
    return new TypeCase(name, sqlType, lakeType, null, List.of(new Value("NULL", null, true)));
  }

  /** A type that is mirrored as text, with values that print as they are written. */
  static TypeCase text(String name, String sqlType, String... values) {
    TypeCase result = of(name, sqlType, LakeType.STRING);
    for (String value : values) {
      result = result.with(value, value);
    }
    return result;
  }

  TypeCase hinted() {
    return new TypeCase(name, sqlType, lakeType, lakeType, values);
  }

  TypeCase with(String input, Object expected) {
    return plus(new Value(literal(input), expected, true));
  }

  TypeCase altering(String input, Object expected) {
    return plus(new Value(literal(input), expected, false));
  }

  /** An array of this type: empty, of a NULL, and of each value. */
  TypeCase asArray() {
    String arrayType = sqlType + "[]";
    return of(name + "_array", arrayType, LakeType.listOf(lakeType))
        .with("{}", List.of())
        .with("{NULL}", Arrays.asList((Object) null))
        .plus(
            new Value(
                values.stream()
                    .map(Value::sql)
                    .collect(Collectors.joining(", ", "ARRAY[", "]::" + arrayType)),
                values.stream().map(Value::expected).toList(),
                values.stream().allMatch(Value::exact)));
  }

  /** A table of the case's name, with an {@code id} and the column {@code v}. */
  public String createTable() {
    return "CREATE TABLE %s (id int PRIMARY KEY, v %s)".formatted(name, sqlType);
  }

  /** A row for each value, whose id is its index. */
  public String insert() {
    return IntStream.range(0, values.size())
        .mapToObj(id -> "(" + id + ", " + values.get(id).sql() + ")")
        .collect(Collectors.joining(", ", "INSERT INTO " + name + " VALUES ", ""));
  }

  private String literal(String input) {
    return "'" + input.replace("'", "''") + "'::" + sqlType;
  }

  private TypeCase plus(Value value) {
    List<Value> more = new ArrayList<>(values);
    more.add(value);
    return new TypeCase(name, sqlType, lakeType, hint, List.copyOf(more));
  }

  @Override
  public String toString() {
    return name;
  }
}
