package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.work.Allowance;
import io.lakeferry.sink.work.RowFile;
import io.lakeferry.sink.work.RowList;
import io.lakeferry.sink.work.WorkDir;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * An edit's rows and deleted record keys, kept in the work folder by the file that its commit will
 * put them in. The heap has an entry for each such file, and none for a row.
 */
final class PendingChanges implements Iterable<PendingPiece>, AutoCloseable {
  private final RowFile file;
  private final List<PendingPiece> pieces = new ArrayList<>();
  private final Map<FileGroup, List<PendingPiece>> updates = new HashMap<>();
  private final Map<String, List<PendingPiece>> inserts = new LinkedHashMap<>();
  private final Map<FileGroup, RowList> deletes = new HashMap<>();
  private final CellWriter cells = new CellWriter();

  /** The one instance of the latest schema, which spares each row a comparison of its columns. */
  private @Nullable TableSchema schema;

  PendingChanges(WorkDir workDir) {
    this.file = new RowFile(workDir);
  }

  /** The rows from here on have this schema. Returns the instance to add them with. */
  TableSchema expect(TableSchema next) {
    if (schema == null || !schema.equals(next)) {
      schema = next;
    }
    return schema;
  }

  /** A row for a group is an update, and one for none an insert. */
  @SuppressWarnings("ReferenceEquality") // See the field.
  void addRow(TableSchema own, CellWriter row, String partition, @Nullable FileGroup group) {
    List<PendingPiece> known =
        group == null
            ? inserts.computeIfAbsent(partition, any -> new ArrayList<>(1))
            : updates.computeIfAbsent(group, any -> new ArrayList<>(1));
    if (known.isEmpty() || known.get(known.size() - 1).schema() != own) {
      Allowance.current().checkFiles(inserts.size() + updates.size(), own.columns().size());
      PendingPiece piece = new PendingPiece(own, group, file.newList());
      known.add(piece);
      pieces.add(piece);
    }
    known.get(known.size() - 1).add(row);
  }

  void addDelete(String recordKey, FileGroup group) {
    cells.writeString(recordKey);
    deletes.computeIfAbsent(group, any -> file.newList()).add(cells);
    cells.clear();
  }

  /** Ends a merge, whose rows count from now on. */
  void seal() {
    file.flush();
    pieces.forEach(PendingPiece::seal);
  }

  @Override
  public Iterator<PendingPiece> iterator() {
    return pieces.iterator();
  }

  List<PendingPiece> updatesOf(FileGroup group) {
    return updates.getOrDefault(group, List.of());
  }

  List<PendingPiece> insertsInto(String partition) {
    return inserts.getOrDefault(partition, List.of());
  }

  List<String> partitionsWithInserts() {
    return inserts.keySet().stream()
        .filter(
            partition -> insertsInto(partition).stream().anyMatch(piece -> piece.liveRows() > 0))
        .toList();
  }

  long deletesFrom(FileGroup group) {
    RowList keys = deletes.get(group);
    return keys == null ? 0 : keys.size();
  }

  void readDeletes(FileGroup group, Consumer<String> recordKeys) {
    RowList keys = deletes.get(group);
    if (keys != null) {
      keys.read(
          RoaringBitmap.bitmapOfRange(0, keys.size()),
          (position, key) -> recordKeys.accept(key.readString()));
    }
  }

  /** Forgets them all. It can be filled again. */
  @Override
  public void close() {
    pieces.clear();
    updates.clear();
    inserts.clear();
    deletes.clear();
    file.close();
  }
}
