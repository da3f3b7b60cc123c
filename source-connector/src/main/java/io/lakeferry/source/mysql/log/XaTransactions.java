package io.lakeferry.source.mysql.log;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.mysql.log.row.Bytes;
import io.lakeferry.source.mysql.log.row.RowsKind;
import io.lakeferry.source.mysql.log.row.TableMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The binlog has an XA transaction's rows where it was prepared. They wait here for its end. */
final class XaTransactions {
  private static final long MOST_BYTES = 32 << 20;

  private final Map<String, Held> prepared = new LinkedHashMap<>();
  private @Nullable Held open;
  private long heldBytes;

  /** One transaction's events for selected tables. */
  static final class Held {
    final List<BinlogEvent> events = new ArrayList<>();
    final Set<TableId> tables = new LinkedHashSet<>();
    boolean overflowed;
    private final Set<Long> skipped = new HashSet<>();
    private @Nullable Place start;
    private long bytes;
  }

  void begin(@Nullable Place start) {
    open = new Held();
    open.start = start;
  }

  boolean holding() {
    return open != null;
  }

  void hold(BinlogEvent event, Tables tables) {
    Held held = requireNonNull(open);
    if (event.type() == BinlogEvent.TABLE_MAP) {
      TableMap map = TableMap.read(event.body());
      if (tables.selects(map.table())) {
        held.tables.add(map.table());
      } else {
        held.skipped.add(map.number());
      }
    } else if (RowsKind.of(event.type()) != null
        && (held.overflowed || held.skipped.contains(event.body().little(6)))) {
      return;
    }
    if (heldBytes + event.length() > MOST_BYTES) {
      held.overflowed = true;
      held.events.clear();
      forget(held);
    } else if (!held.overflowed) {
      held.events.add(event);
      held.bytes += event.length();
      heldBytes += event.length();
    }
  }

  void prepare(Bytes xid) {
    long format = xid.little(4);
    int global = (int) xid.little(4);
    int branch = (int) xid.little(4);
    HexFormat hex = HexFormat.of();
    String name =
        "x'%s',x'%s',%d"
            .formatted(hex.formatHex(xid.take(global)), hex.formatHex(xid.take(branch)), format);
    if (open != null) {
      prepared.put(name, open);
    }
    open = null;
  }

  @Nullable Held takeOpen() {
    Held held = open;
    open = null;
    return forget(held);
  }

  /** The transaction that an XA COMMIT or XA ROLLBACK names, if its rows were seen. */
  @Nullable Held take(String sql) {
    return forget(prepared.remove(sql.split(" ", -1)[2].toLowerCase(Locale.ROOT)));
  }

  private @Nullable Held forget(@Nullable Held held) {
    if (held != null) {
      heldBytes -= held.bytes;
      held.bytes = 0;
    }
    return held;
  }

  /** Where a new stream has to start to see them all again. */
  @Nullable Place oldest() {
    return prepared.values().stream()
        .map(held -> held.start)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
