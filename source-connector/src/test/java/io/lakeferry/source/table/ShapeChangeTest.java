package io.lakeferry.source.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.column.ColumnRulesFingerprint;
import io.lakeferry.source.database.CatalogEvidence;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableCatalog;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.mongodb.document.CollectionColumns;
import io.lakeferry.source.offset.TableBaseline;
import io.lakeferry.source.table.ShapeChange.Effect;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ShapeChangeTest {
  private static final SourceColumn ID = column(1, "id", LakeType.INT, false);
  private static final SourceColumn PRICE = column(2, "price", LakeType.decimal(9, 2), false);
  private static final Map<String, String> HEAP = Map.of("1", "a");
  private static final Map<String, String> REWRITTEN = Map.of("1", "b");
  private static final TableShape LOADED = table(HEAP, ID, PRICE);

  @Test
  void theLakeFollowsAddedDroppedAndWidenedColumns() {
    assertThat(effect(table(HEAP, ID, PRICE, column(3, "note", LakeType.STRING, true))))
        .isEqualTo(Effect.EVOLVED);
    assertThat(effect(table(HEAP, ID))).isEqualTo(Effect.EVOLVED);
    assertThat(effect(table(HEAP, column(1, "id", LakeType.LONG, false), PRICE)))
        .isEqualTo(Effect.EVOLVED);
    assertThat(effect(table(HEAP, ID, column(2, "price", LakeType.decimal(12, 2), false))))
        .isEqualTo(Effect.EVOLVED);
    assertThat(effect(table(HEAP, ID, column(2, "price", LakeType.decimal(9, 2), true))))
        .isEqualTo(Effect.EVOLVED);
  }

  @Test
  void withoutALogOnlyWhatCannotBeARenameIsCalledDropped() {
    SourceColumn cost = column(3, "cost", LakeType.INT, true);
    assertThat(drops(LOADED, table(HEAP, ID))).containsExactly("price");
    assertThat(drops(LOADED, table(HEAP, ID, cost))).containsExactly("price");
    assertThat(drops(LOADED, table(HEAP, ID, column(2, "cost", LakeType.INT, true)))).isEmpty();
    assertThat(drops(LOADED, table(HEAP, ID, column(3, "price", LakeType.INT, true)))).isEmpty();
    TableShape swappedIn =
        new TableShape("other", List.of(ID, cost), List.of("id"), HEAP, true, false);
    assertThat(drops(LOADED, swappedIn)).isEmpty();

    SourceColumn id = column(0, "id", LakeType.INT, false);
    TableShape withoutIds = table(HEAP, id, column(0, "price", LakeType.INT, true));
    assertThat(drops(withoutIds, table(HEAP, id))).containsExactly("price");
    assertThat(drops(withoutIds, table(HEAP, id, column(0, "cost", LakeType.INT, true)))).isEmpty();
  }

  @Test
  void aFieldThatLosesItsHintIsNotCalledDropped() {
    TableId collection = new TableId("shop", "films");
    TableShape hinted =
        new CollectionColumns(collection, 0, Map.of("rating", LakeType.LONG), false).shape("uuid");

    assertThat(drops(hinted, new CollectionColumns(collection, 0, Map.of(), false).shape("uuid")))
        .isEmpty();
  }

  private static List<String> drops(TableShape before, TableShape after) {
    return ShapeChange.unannouncedDrops(baseline(before), after);
  }

  private static TableBaseline baseline(TableShape shape) {
    return new TableBaseline(
        1,
        shape,
        "logged",
        List.of(),
        List.of(),
        ColumnRulesFingerprint.NONE,
        CatalogEvidence.NONE,
        List.of(),
        List.of());
  }

  @Test
  void aColumnThatOldRowsHaveValuesForNeedsAReload() {
    SourceColumn plain = column(3, "n", LakeType.INT, true);

    assertThat(
            effect(
                table(
                    HEAP,
                    ID,
                    PRICE,
                    new SourceColumn(plain.column(), 3, "1", "int", "number", true))))
        .isEqualTo(Effect.RELOAD);
  }

  @Test
  void whatChangesOldValuesNeedsAReload() {
    assertThat(effect(table(HEAP, column(0, "no longer generated", LakeType.INT, true), ID, PRICE)))
        .isEqualTo(Effect.RELOAD);
    assertThat(effect(table(HEAP, ID, column(2, "cost", LakeType.decimal(9, 2), false))))
        .isEqualTo(Effect.RELOAD);
    assertThat(effect(table(HEAP, ID, column(2, "price", LakeType.decimal(12, 3), false))))
        .isEqualTo(Effect.RELOAD);
    assertThat(effect(table(HEAP, ID, column(3, "price", LakeType.decimal(9, 2), true))))
        .isEqualTo(Effect.RELOAD);
    assertThat(
            effect(
                new TableShape("t", LOADED.columns(), List.of("id", "price"), HEAP, true, false)))
        .isEqualTo(Effect.RELOAD);
    assertThat(effect(new TableShape("other", LOADED.columns(), LOADED.key(), HEAP, true, false)))
        .isEqualTo(Effect.REPLACED);
  }

  @Test
  void aRewriteIsLeftToTheAuditAndALostPartitionIsNot() {
    assertThat(effect(table(REWRITTEN, ID, PRICE))).isEqualTo(Effect.REWRITTEN);
    assertThat(effect(new TableShape("t", LOADED.columns(), LOADED.key(), Map.of(), false, false)))
        .isEqualTo(Effect.RELOAD);
  }

  @Test
  void aTypeThatMayHaveCutValuesNeedsAReload() {
    SourceColumn cut = new SourceColumn(PRICE.column(), 2, "1", "cutting", "number", false);
    assertThat(effect(table(HEAP, ID, cut))).isEqualTo(Effect.RELOAD);
  }

  /** It has no tables, and one type that cuts values. */
  private static final class Catalog implements TableCatalog {
    @Override
    public List<TableStatus> list() {
      return List.of();
    }

    @Override
    public Optional<TableStatus> describe(TableId table) {
      return Optional.empty();
    }

    @Override
    public long sizeInBytes(TableId table) {
      return 0;
    }

    @Override
    public boolean keepsValues(String oldSourceType, String newSourceType) {
      return !newSourceType.equals("cutting");
    }
  }

  private static Effect effect(TableShape now) {
    return ShapeChange.between(
            baseline(LOADED),
            new TableStatus.Usable(new TableId("s", "t"), now, Optional.of("logged")),
            new Catalog(),
            false)
        .effect();
  }

  private static TableShape table(Map<String, String> segments, SourceColumn... columns) {
    return new TableShape("t", List.of(columns), List.of("id"), segments, true, false);
  }

  private static SourceColumn column(int id, String name, LakeType type, boolean optional) {
    return new SourceColumn(
        new Column(name, type, optional), id, "1", type.toString(), "number", false);
  }
}
