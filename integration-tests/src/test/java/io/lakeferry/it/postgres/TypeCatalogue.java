package io.lakeferry.it.postgres;

import static io.lakeferry.common.model.LakeType.decimal;
import static io.lakeferry.common.model.LakeType.listOf;
import static io.lakeferry.it.postgres.TypeCase.of;
import static io.lakeferry.it.postgres.TypeCase.text;

import io.lakeferry.common.model.LakeType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every PostgreSQL type with its edge values, and what the lake must hold for each. */
public final class TypeCatalogue {
  /** What the cases need in their database. */
  public static final List<String> SETUP =
      List.of(
          "CREATE EXTENSION hstore",
          "CREATE EXTENSION citext",
          "CREATE EXTENSION ltree",
          "CREATE TYPE mood AS ENUM ('ok', 'so, so', 'NULL', '')",
          "CREATE TYPE pair AS (n int, at timestamptz, note text)",
          "CREATE DOMAIN price AS numeric(6,2)",
          "CREATE DOMAIN sale_price AS price",
          "CREATE DOMAIN prices AS numeric(6,2)[]",
          "CREATE DOMAIN feeling AS mood",
          "CREATE DOMAIN address AS inet");

  private TypeCatalogue() {}

  public static List<TypeCase> all() {
    List<TypeCase> scalars =
        Stream.of(numbers(), decimals(), times(), texts(), others()).flatMap(s -> s).toList();
    return Stream.of(scalars.stream(), scalars.stream().map(TypeCase::asArray), arrays(), hinted())
        .flatMap(s -> s)
        .toList();
  }

  /** The source's settings for tables made by {@link TypeCase#createTable}. */
  public static Map<String, String> hints() {
    return hinted()
        .collect(
            Collectors.toMap(
                type -> "tables.public." + type.name() + ".type.hints",
                type -> "v:" + type.hint()));
  }

  private static Stream<TypeCase> numbers() {
    return Stream.of(
        of("booleans", "boolean", LakeType.BOOLEAN).with("yes", true).with("no", false),
        of("smallints", "smallint", LakeType.INT).with("-32768", -32768).with("32767", 32767),
        of("integers", "integer", LakeType.INT)
            .with("0", 0)
            .with("-2147483648", Integer.MIN_VALUE)
            .with("2147483647", Integer.MAX_VALUE),
        of("bigints", "bigint", LakeType.LONG)
            .with("-9223372036854775808", Long.MIN_VALUE)
            .with("9223372036854775807", Long.MAX_VALUE),
        of("oids", "oid", LakeType.LONG).with("0", 0L).with("4294967295", 4294967295L),
        of("reals", "real", LakeType.FLOAT)
            .with("0.1", 0.1f)
            .with("-0", -0.0f)
            .with("1.4e-45", Float.MIN_VALUE)
            .with("3.4028235e38", Float.MAX_VALUE)
            .with("NaN", Float.NaN)
            .with("-Infinity", Float.NEGATIVE_INFINITY),
        of("doubles", "double precision", LakeType.DOUBLE)
            .with("0.30000000000000004", 0.30000000000000004)
            .with("-0", -0.0)
            .with("4.9e-324", Double.MIN_VALUE)
            .with("1.7976931348623157e308", Double.MAX_VALUE)
            .with("NaN", Double.NaN)
            .with("Infinity", Double.POSITIVE_INFINITY));
  }

  private static Stream<TypeCase> decimals() {
    return Stream.of(
        decimals(
                "cents",
                "numeric(10,2)",
                decimal(10, 2),
                "0.00",
                "-0.01",
                "99999999.99",
                "10000.00")
            .altering("NaN", null),
        decimals(
            "digits18", "numeric(18,9)", decimal(18, 9), "-999999999.999999999", "0.000000001"),
        decimals("digits19", "numeric(19)", decimal(19, 0), "9999999999999999999", "-1"),
        decimals(
                "digits38",
                "numeric(38,10)",
                decimal(38, 10),
                "-" + "9".repeat(28) + ".9999999999",
                "1.5000000000")
            .altering("NaN", null),
        decimals("hundreds", "numeric(3,-2)", decimal(5, 0), "99900", "0", "-100"),
        decimals("tiny", "numeric(2,5)", decimal(5, 5), "0.00099", "0.00000"),
        decimals(
            "monies",
            "money",
            decimal(19, 2),
            "1234567.89",
            "-0.05",
            "0.00",
            "-92233720368547758.08"),
        text(
            "unbounded",
            "numeric",
            "1.500",
            "-0.000000000000000000001",
            "1" + "0".repeat(60),
            "NaN",
            "-Infinity"),
        text("digits39", "numeric(39,1)", "9".repeat(38) + ".9").with("1", "1.0"),
        text("far_left", "numeric(37,-2)", "1200"),
        decimals("domains", "sale_price", decimal(6, 2), "9999.99").altering("NaN", null));
  }

  private static Stream<TypeCase> times() {
    return Stream.of(
        of("dates", "date", LakeType.DATE)
            .with("1970-01-01", 0)
            .with("2024-02-29", 19_782)
            .with("1582-10-10", day(1582, 10, 10))
            .with("0022-03-04", day(22, 3, 4))
            .with("0001-02-29 BC", day(0, 2, 29))
            .with("4714-11-24 BC", -2_440_588)
            .with("10000-01-01", 2_932_897)
            .with("5874897-12-31", 2_145_042_905)
            .altering("infinity", day(9999, 12, 31))
            .altering("-infinity", day(1, 1, 1)),
        of("times", "time", LakeType.TIME)
            .with("00:00", 0L)
            .with("01:02:03.04", 3_723_040_000L)
            .with("23:59:59.999999", 86_399_999_999L)
            .altering("24:00", 86_399_999_999L),
        of("timestamps", "timestamp", LakeType.TIMESTAMP)
            .with("1969-12-31 23:59:59.999999", -1L)
            .with("2024-03-10 02:30:00.5", micros("2024-03-10T02:30:00.5Z"))
            .with("0044-03-15 12:00 BC", micros("-0043-03-15T12:00:00Z"))
            .with("4714-11-24 00:00 BC", -210_866_803_200_000_000L)
            .with("12345-06-07 08:09:10", micros("+12345-06-07T08:09:10Z"))
            .with("294247-01-10 04:00:54.775807", Long.MAX_VALUE)
            .altering("infinity", micros("9999-12-31T23:59:59.999999Z"))
            .altering("-infinity", micros("0001-01-01T00:00:00Z")),
        of("seconds", "timestamp(0)", LakeType.TIMESTAMP).with("1970-01-01 00:00:01.6", 2_000_000L),
        of("instants", "timestamptz", LakeType.TIMESTAMPTZ)
            .with("1970-01-01 05:45+05:45", 0L)
            .with("2024-11-03 01:30:00.000001-02:30", micros("2024-11-03T04:00:00.000001Z"))
            .with("1800-01-01 00:00+00", micros("1800-01-01T00:00:00Z"))
            .with("0001-01-01 00:00+01", micros("0000-12-31T23:00:00Z"))
            .altering("infinity", micros("9999-12-31T23:59:59.999999Z"))
            .altering("-infinity", micros("0001-01-01T00:00:00Z")),
        text("zoned_times", "timetz", "01:02:03.5+05:45", "24:00:00-15:59"),
        text("intervals", "interval", "00:00:00", "1 year 2 mons 3 days 04:05:06.000007")
            .with("P-1DT2H", "-1 days +02:00:00"));
  }

  private static Stream<TypeCase> texts() {
    return Stream.of(
        text(
            "texts",
            "text",
            "",
            " a ",
            "NULL",
            "null",
            "ä€😀",
            "\"'\\{,};\n\t",
            "\\N",
            "__debezium_unavailable_value"),
        text("varchars", "varchar(3)", "ab ", "äöü"),
        text("chars", "char(3)", "abc").with("a", "a  ").with("", "   "),
        text("one_byte", "\"char\"", "a", ""),
        text("names", "name", "Some name"),
        text("citexts", "citext", "MiXed"),
        text("uuids", "uuid", "00000000-0000-0000-0000-000000000000")
            .with("A0EEBC999C0B4EF8BB6D6BB9BD380AFF", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380aff"),
        text("jsons", "json", "{ \"b\":1, \"b\" : 1.0 }", "null"),
        text("jsonbs", "jsonb", "null")
            .with("{\"b\":1.50,\"a\":[\"\\u00e4\"]}", "{\"a\": [\"ä\"], \"b\": 1.50}"),
        text("jsonpaths", "jsonpath").with("$.a[*]", "$.\"a\"[*]"),
        text("xmls", "xml", "<a b='c'>ä</a>")
            .with("<?xml version=\"1.0\" encoding=\"UTF-8\"?><a/>", "<a/>"),
        text("enums", "mood", "ok", "so, so", "NULL", ""),
        text("enum_domains", "feeling", "so, so"));
  }

  private static Stream<TypeCase> others() {
    return Stream.of(
        of("byteas", "bytea", LakeType.BINARY)
            .with("", new byte[0])
            .with("\\x005c80ff", new byte[] {0, '\\', -128, -1}),
        text("one_bit", "bit(1)", "0", "1"),
        text("bits", "bit(10)", "0010000001"),
        text("varbits", "varbit", "", "00101"),
        text("inets", "inet", "192.0.2.1", "192.0.2.1/24", "2001:db8::1"),
        text("inet_domains", "address", "192.0.2.1"),
        text("cidrs", "cidr", "192.0.2.0/24", "192.0.2.1/32"),
        text("macs", "macaddr", "08:00:2b:01:02:03"),
        text("macs8", "macaddr8", "08:00:2b:01:02:03:04:05"),
        text("int_ranges", "int4range", "empty", "(,)").with("[1,2]", "[1,3)"),
        text("date_ranges", "daterange", "[2024-01-02,infinity)"),
        text("instant_ranges", "tstzrange")
            .with("[2024-01-02 03:00+03,)", "[\"2024-01-02 00:00:00+00\",)"),
        text("multiranges", "nummultirange", "{}", "{[1.0,2),[3,4]}"),
        text("composites", "pair", "(,,)")
            .with("(1,2024-01-02 03:00+03,a b)", "(1,\"2024-01-02 00:00:00+00\",\"a b\")"),
        text("hstores", "hstore", "", "\"a\"=>NULL, \"b\"=>\"\\\"\""),
        text("ltrees", "ltree", "a.b.c"),
        text("points", "point", "(0.30000000000000004,-2)"),
        text("lines", "line", "{1,2,3}"),
        text("segments", "lseg", "[(0,0),(1,1)]"),
        text("boxes", "box", "(1,1),(0,0)", "(3,3),(2,2)"),
        text("paths", "path", "[(0,0),(1,1)]"),
        text("polygons", "polygon", "((0,0),(1,1),(1,0))"),
        text("circles", "circle", "<(0,0),2>"),
        text("tsvectors", "tsvector", "'a':1A 'b'"),
        text("tsqueries", "tsquery", "'a' & !'b'"),
        text("lsns", "pg_lsn", "16/B374D848"),
        text("xids", "xid8", "18446744073709551615"),
        text("tids", "tid", "(1,2)"),
        text("type_names", "regtype", "integer").with("mood", "public.mood"),
        text("vectors", "int2vector", "1 2 3"));
  }

  private static Stream<TypeCase> arrays() {
    return Stream.of(
        of("shifted", "int[]", listOf(LakeType.INT)).altering("[-1:0]={7,8}", List.of(7, 8)),
        of("shifted_inets", "inet[]", listOf(LakeType.STRING))
            .altering("[0:0]={::1}", List.of("::1")),
        of("array_domains", "prices", listOf(decimal(6, 2)))
            .with("{1.5,NULL}", Arrays.asList(new BigDecimal("1.50"), null)),
        of("array_domain_arrays", "prices[]", listOf(LakeType.STRING))
            .with("{\"{1,2}\",NULL,\"{}\"}", Arrays.asList("{1.00,2.00}", null, "{}")));
  }

  private static Stream<TypeCase> hinted() {
    return Stream.of(
            text("hinted_grids", "int[]", "{{1,2},{3,NULL}}", "[0:0]={1}"),
            text("hinted_booleans", "boolean", "t", "f"),
            text("hinted_cents", "numeric(5,2)", "NaN", "1.50"),
            text("hinted_doubles", "float8", "1e+100", "0.30000000000000004"),
            text("hinted_byteas", "bytea", "\\x00ff"),
            text("hinted_dates", "date", "infinity", "0044-03-15 BC"),
            text("hinted_instants", "timestamptz", "294276-12-31 23:59:59.999999+00"),
            text("hinted_chars", "char(2)", "a "),
            decimals("hinted_numerics", "numeric", decimal(6, 2), "-9999.99", "0.00")
                .altering("1.50000000", new BigDecimal("1.50"))
                .altering("NaN", null),
            of("hinted_smallints", "smallint", decimal(5, 2))
                .with("-999", new BigDecimal("-999.00")),
            of("hinted_bigints", "bigint", decimal(21, 2))
                .with("-9223372036854775808", new BigDecimal("-9223372036854775808.00")))
        .map(TypeCase::hinted);
  }

  private static TypeCase decimals(String name, String sqlType, LakeType type, String... values) {
    TypeCase result = of(name, sqlType, type);
    for (String value : values) {
      result = result.with(value, new BigDecimal(value));
    }
    return result;
  }

  private static int day(int year, int month, int day) {
    return (int) LocalDate.of(year, month, day).toEpochDay();
  }

  private static long micros(String instant) {
    Instant parsed = Instant.parse(instant);
    return parsed.getEpochSecond() * 1_000_000 + parsed.getNano() / 1000;
  }
}
