package io.lakeferry.source.column;

import static io.lakeferry.source.column.Samples.TABLE;
import static io.lakeferry.source.column.Samples.settings;
import static io.lakeferry.source.column.Samples.shape;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.batch.RowWriter;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.mongodb.document.CollectionColumns;
import io.lakeferry.source.mongodb.document.DocumentConverter;
import io.lakeferry.source.settings.SourceSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowProjectionTest {
  private static final String MD5_OF_1 = "c4ca4238a0b923820dcc509a6f75849b";
  private static final TableShape JSON = shape("id int", "j json");

  /** The row as it is sent, which has to be the same by load and by stream. */
  private static Object[] sent(ColumnSettings settings, TableShape shape, Object... row) {
    RowProjection projection = settings.projection(TABLE, shape);
    PayloadCutter page =
        new PayloadCutter(
            TABLE, projection.schema(), 9, Payload.Layout.CELLS, full -> {}, () -> {});
    RowWriter load = projection.writingTo(page);
    BatchObjects.appendValues(load.batch(), row);
    load.endRow();
    Object[] loaded = new CellReader(page.take().expand()).readRow(projection.schema());
    assertThat(((Change.Insert) projection.apply(new Change.Insert(row))).row()).isEqualTo(loaded);
    return loaded;
  }

  private static List<String> fields(Object cell) {
    List<String> fields = new ArrayList<>();
    for (CellReader in = new CellReader((byte[]) cell); in.remaining() > 0; ) {
      FlatField field = FlatField.read(in);
      fields.add(field.path().replace('\0', '/') + " " + field.kind() + " " + field.content());
    }
    return fields;
  }

  private static List<String> document(int nesting, String bson, String... entries) {
    ColumnSettings settings = settings(entries);
    CollectionColumns layout =
        new CollectionColumns(
            TABLE, nesting, new SourceSettings(settings.settings()).typeHints(TABLE), false);
    Object[] row =
        sent(
            settings,
            layout.shape("1"),
            new DocumentConverter(layout).toRow(RawBsonDocument.parse(bson)));
    List<String> all = fields(row[row.length - 1]);
    Arrays.stream(row, 1, row.length - 1).forEach(hinted -> all.add("hinted " + hinted));
    return all;
  }

  @Test
  void copiesNothingIfNoValueChanges() {
    RowProjection projection =
        settings("mask=other:hash", "sql.reflection.level=minimal").projection(TABLE, JSON);
    RowWriter page =
        new PayloadCutter(
            TABLE, projection.schema(), 9, Payload.Layout.CELLS, full -> {}, () -> {});
    Change change = new Change.Insert(new Object[] {1, "{}"});
    assertThat(projection.writingTo(page)).isSameAs(page);
    assertThat(projection.apply(change)).isSameAs(change);
  }

  @Test
  void aTablesOwnRulesAddToTheOthersWhateverTheCase() {
    ColumnSettings settings =
        settings(
            "mask=A:stars, b:stars,",
            "tables.s.t.mask=b:redact",
            "sql.exclude.columns=c",
            "tables.s.t.sql.exclude.columns=d");
    TableShape shape =
        shape("id int", "a string", "B string", "c binary", "d int", "e string", "a__b int");
    assertThat(sent(settings, shape, 1, "xy", "z", new byte[1], 4, "kept", 5))
        .containsExactly(1, "**", "REDACTED", "kept", 5);
    assertThat(sent(settings, shape, 1, null, null, null, null, null, null))
        .containsExactly(1, null, null, null, null);
  }

  @Test
  void masksKeysOldKeysAndRereadsAndPassesUnchangedCells() {
    RowProjection projection =
        settings("mask=id:md5,a:stars", "sql.exclude.columns=x")
            .projection(TABLE, shape("x int", "id int", "a string"));
    Change.Update update =
        (Change.Update)
            projection.apply(
                new Change.Update(
                    new Object[] {1},
                    new Object[] {9, 1, Unchanged.VALUE},
                    new Object[] {9, null, "abc"}));
    assertThat(update.oldKey()).containsExactly(MD5_OF_1);
    assertThat(update.row()).containsExactly(MD5_OF_1, Unchanged.VALUE);
    assertThat(update.reread()).containsExactly(null, "***");
    assertThat(((Change.Delete) projection.apply(new Change.Delete(new Object[] {1}))).key())
        .containsExactly(MD5_OF_1);
  }

  @Test
  void findsAKeylessRowByWhatWasSent() {
    RowProjection projection =
        settings("mask=a:stars", "sql.exclude.columns=x")
            .projection(TABLE, shape("x int", "a string"));
    assertThat(((Change.Delete) projection.apply(new Change.Delete(new Object[] {1, "ab"}))).key())
        .containsExactly("**");
  }

  @Test
  void reflectsAsCloselyAsAsked() {
    TableShape shape = shape("id decimal(4,0)", "n list<decimal(6,2)>");
    Column id = new Column("id", LakeType.decimal(38, 0), false);
    LakeType wide = LakeType.listOf(LakeType.decimal(38, 2));
    assertThat(settings().projection(TABLE, shape).schema()).isEqualTo(shape.schema());
    assertThat(settings("sql.reflection.level=full").projection(TABLE, shape).schema().columns())
        .containsExactly(id, new Column("n", wide, false));
    assertThat(
            settings("tables.s.t.sql.reflection.level=minimal")
                .projection(TABLE, shape)
                .schema()
                .columns())
        .containsExactly(id, new Column("n", wide, true));
  }

  @Test
  void spreadsAJsonColumnWithoutChangingAValue() {
    String json =
        "{\"s\": \"é\\n\", \"n\": 1, \"d\": 0.10, \"big\": 123456789012345678901, \"huge\": 1e999, \"no\": null,"
            + " \"o\": {\"t\": true, \"deep\": {\"x\": 1.50}}, \"l\": [1, 2], \"z\": {\"\\u0000\": 1}}";
    assertThat(fields(sent(settings("max.table.nesting=2"), JSON, 1, json)[1]))
        .containsExactly(
            "s STRING é\n",
            "n LONG 1",
            "d DOUBLE 0.1",
            "big DECIMAL 123456789012345678901",
            "huge DECIMAL 1e999",
            "o/t BOOLEAN true",
            "o/deep JSON {\"x\": 1.50}",
            "l JSON [1, 2]",
            "z JSON {\"\\u0000\": 1}");
    for (String whole : List.of("[1]", "{}", "null", "\"a\"", "{\"\": 1}", "{broken")) {
      assertThat(fields(sent(settings("max.table.nesting=1"), JSON, 1, whole)[1]))
          .containsExactly(" JSON " + whole);
    }
    assertThat(sent(settings("max.table.nesting=1", "type.hints=j:string"), JSON, 1, json))
        .containsExactly(1, json);
  }

  @Test
  void hidesFieldsInsideJsonText() {
    ColumnSettings settings =
        settings("mask=j.a.b:stars,j__l.0.e:email,*.pin:round:10", "sql.exclude.columns=j.x");
    String json =
        "{\"x\": 1, \"a\": {\"\\u0042\": \"abc\", \"k\": 1.50}, \"l\": [{\"e\": \"a@b.c\"}, [{\"e\": null, \"pin\": [14, \"s\"]}]], \"x\": 2}";
    assertThat(sent(settings, JSON, 1, json)[1])
        .isEqualTo(
            "{\"a\": {\"\\u0042\": \"***\",\"k\": 1.50},\"l\": [{\"e\": \"*@b.c\"},[{\"e\": null,\"pin\": [10,\"REDACTED\"]}]]}");
    assertThat(sent(settings, JSON, 1, "{ \"k\" : 1 }")[1]).isEqualTo("{ \"k\" : 1 }");
    assertThat(sent(settings, JSON, 1, "[note] hi")[1]).isEqualTo("[note] hi");
    assertThat(sent(settings, JSON, 1, "{\"pin\": 1234")[1]).isEqualTo("\"REDACTED\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*.ssn", "j.in.ssn"})
  void hidesFieldsInJsonThatIsHeldAsAString(String name) {
    ColumnSettings settings = settings("mask=" + name + ":stars");
    String clear = "{\"ssn\":\"123\",\"n\":1.50}";
    String hidden = clear.replace("123", "***");
    for (int level = 1; level <= 3; level++) {
      clear = JsonMasker.quote(clear);
      hidden = JsonMasker.quote(hidden);
      String json = "{\"in\":[" + clear + "]}";
      String masked = json.replace(clear, hidden);

      assertThat(sent(settings, JSON, 1, json)[1]).isEqualTo(masked);
      assertThat(sent(settings, JSON, 1, JsonMasker.quote(json))[1])
          .isEqualTo(JsonMasker.quote(masked));
      assertThat(document(0, "{_id: 1, j: " + json + "}", "mask=" + name + ":stars"))
          .containsExactly("j JSON " + masked);
    }
    for (int level = 0; level < 8; level++) {
      clear = JsonMasker.quote(clear);
    }
    assertThat((String) sent(settings, JSON, 1, "{\"in\":" + clear + "}")[1]).doesNotContain("123");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"SSN\"=>\"123\"",
        "<p><ssn>123</ssn></p>",
        "<p ssn=\"123\"/>",
        "name=a&ssn=123",
        "ssn: 123",
        "a:1:{s:3:\"ssn\";s:3:\"123\";}",
        "got {\"ssn\": 123}",
        "(1,\"{\"\"ssn\"\": 123}\")"
      })
  void redactsOtherTextInWhichAHiddenFieldLabelsAValue(String text) {
    ColumnSettings settings = settings("sql.exclude.columns=*.ssn");
    TableShape shape = shape("id int", "t string");
    String prose = "Ask for the ssn, and the issn: 5";

    assertThat(sent(settings, shape, 1, text)[1]).isEqualTo("REDACTED");
    assertThat(sent(settings, shape, 1, "[" + JsonMasker.quote(text) + "]")[1])
        .isEqualTo("[\"REDACTED\"]");
    assertThat(sent(settings, shape, 1, prose)[1]).isEqualTo(prose);
  }

  @Test
  void hidesADocumentsFieldsAtEveryNesting() {
    String bson =
        "{_id: 1, a: {n: {$numberLong: '1'}, born: {$date: '1990-05-01T00:00:00Z'}, gone: 1}, who: {ann: 'x', bo: 2}, tags: ['ab']}";
    String[] rules = {
      "mask=a.n:md5,a__born:year_only,who:stars,tags:stars", "sql.exclude.columns=a.gone"
    };
    String who = "who STRING " + "*".repeat("{'ann':'x','bo':2}".length());
    assertThat(document(0, bson, rules))
        .containsExactly(
            "a JSON {\"n\":\"" + MD5_OF_1 + "\",\"born\":1990}", who, "tags JSON [\"**\"]");
    assertThat(document(1, bson, rules))
        .containsExactly("a/n STRING " + MD5_OF_1, "a/born LONG 1990", who, "tags JSON [\"**\"]");
  }

  @Test
  void hidesFieldsInHintedColumns() {
    String bson = "{_id: 1, a: {b: 'secret'}, c: {d: 'secret', e: 1}, f: 1}";
    assertThat(
            document(
                1,
                bson,
                "type.hints=a__b:string,c:string",
                "mask=a:stars",
                "sql.exclude.columns=c.d"))
        .containsExactly("f LONG 1", "hinted ******", "hinted {\"e\":1}");
  }

  @Test
  void doesNotSendAHiddenFieldInsideAKey() {
    assertThatThrownBy(() -> document(0, "{_id: {pin: 'secret'}, a: 1}", "mask=*.pin:hash"))
        .isInstanceOf(TableException.class)
        .hasMessageContaining("Mask that whole column")
        .hasMessageNotContaining("secret");
  }
}
