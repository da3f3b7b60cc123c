package io.lakeferry.sink.sequence;

import io.lakeferry.common.page.Message;
import io.lakeferry.sink.lake.Bookmark;
import io.lakeferry.sink.work.Spool;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The units whose last part has not arrived. Several runs may interleave theirs. */
final class OpenUnits implements AutoCloseable {
  private final Spool spool;
  private final Map<Id, Unit> units = new HashMap<>();

  private record Id(long run, long unit) {}

  OpenUnits(Spool spool) {
    this.spool = spool;
  }

  /** The unit that this page completes, whose pages the caller then owns. */
  Optional<Unit> add(Arrival arrival, Message.WithRows message) {
    Id id = new Id(arrival.page().run(), message.part().unit());
    if (message.part().index() == 0) {
      units.computeIfAbsent(id, unused -> new Unit(message, arrival.bookmark(), spool.newLog()));
    }
    Unit unit = units.get(id);
    if (unit == null || !unit.add(message, arrival.bytes()) || !message.part().last()) {
      return Optional.empty();
    }
    units.remove(id);
    return Optional.of(unit);
  }

  void discardIf(Predicate<Unit> useless) {
    for (Iterator<Unit> open = units.values().iterator(); open.hasNext(); ) {
      Unit unit = open.next();
      if (useless.test(unit)) {
        unit.pages().close();
        open.remove();
      }
    }
  }

  Stream<Bookmark> starts() {
    return units.values().stream().map(Unit::start);
  }

  @Override
  public void close() {
    discardIf(unit -> true);
  }
}
