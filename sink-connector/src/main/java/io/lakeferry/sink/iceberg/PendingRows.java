package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.index.KeyIndex;
import io.lakeferry.sink.work.RowFile;
import io.lakeferry.sink.work.WorkDir;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an edit has merged into a table with a shape. They wait in the work folder until
 * the commit, so that each partition is written once, however many merges brought its rows. One
 * thread may {@link #spill} while another uses the rest.
 */
final class PendingRows implements AutoCloseable {
  private final RowFile file;
  private final KeyIndex index;
  private final List<PendingPiece> pieces = new ArrayList<>();
  private List<FileColumn> indexedBy = List.of();
  private int indexedPieces;

  PendingRows(WorkDir workDir) {
    this.file = new RowFile(workDir);
    this.index =
        new KeyIndex(workDir, (piece, position) -> !pieces.get(piece).deleted().contains(position));
  }

  /** Takes a live row that has a key, and returns whether to look for more with that key. */
  interface Matches {
    boolean accept(RowKey key, PendingPiece piece, int position);
  }

  /** Writes the rows that the source hands over. They do not count before {@link #add}. */
  PendingPiece spill(TableSchema schema, Consumer<Consumer<@Nullable Object[]>> source) {
    PendingPiece piece = new PendingPiece(schema, file.newList());
    CellWriter cells = new CellWriter();
    source.accept(
        row -> {
          cells.writeRow(schema, row);
          piece.rows().add(cells);
          cells.clear();
        });
    file.flush();
    return piece;
  }

  void add(PendingPiece piece) {
    if (piece.rows().size() > 0) {
      pieces.add(piece);
    }
  }

  List<PendingPiece> pieces() {
    return pieces;
  }

  /** The schema of the last rows, which has the columns of all. */
  Optional<TableSchema> schema() {
    return pieces.isEmpty()
        ? Optional.empty()
        : Optional.of(pieces.get(pieces.size() - 1).schema());
  }

  /** Whether the rows can wait for those of this schema: it loses and retypes no column. */
  boolean canJoin(TableSchema next) {
    for (Column column : schema().map(TableSchema::columns).orElse(List.of())) {
      int place = next.indexOf(column.name());
      if (place < 0 || !next.columns().get(place).type().equals(column.type())) {
        return false;
      }
    }
    return true;
  }

  void find(List<FileColumn> identity, Collection<RowKey> keys, Matches matches) {
    if (keys.isEmpty() || pieces.isEmpty()) {
      return;
    }
    if (!identity.equals(indexedBy)) {
      forgetKeys();
      indexedBy = identity;
    }
    index.add(
        entries -> {
          for (; indexedPieces < pieces.size(); indexedPieces++) {
            PendingPiece piece = pieces.get(indexedPieces);
            piece.read(
                identity,
                piece.livePositions(),
                (position, key) -> entries.add(key.buffer(), key.size(), indexedPieces, position));
          }
        });
    index.find(keys, (key, piece, position) -> matches.accept(key, pieces.get(piece), position));
  }

  /** For a row that {@link #find} has given. */
  void delete(PendingPiece piece, int position) {
    piece.deleted().add(position);
    index.retire(1);
  }

  private void forgetKeys() {
    index.clear();
    indexedPieces = 0;
  }

  /** Forgets every row. It can be filled again. */
  @Override
  public void close() {
    forgetKeys();
    pieces.clear();
    file.close();
  }
}
