package io.lakeferry.it.store;

import io.lakeferry.it.SourceDatabase;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Tables of entries in any kind of database, so that one test can drive them all. */
public interface Store {
  SourceDatabase database();

  void create(String table, Entry.Key key);

  void drop(String table);

  /** Removes every entry, in the database's quickest way that keeps the table. */
  void empty(String table);

  /** Opens a connection of its own. */
  Session open();

  /** Runs one transaction. */
  default void commit(Consumer<Session> work) {
    try (Session session = open()) {
      work.accept(session);
      session.commit();
    }
  }

  /** One transaction after another. Closing it rolls back what is not committed. */
  interface Session extends AutoCloseable {
    void insert(String table, List<Entry> entries);

    default void insert(String table, Entry entry) {
      insert(table, List.of(entry));
    }

    Optional<Entry> find(String table, long id);

    /** The entry with the highest id. */
    Entry last(String table);

    /** Replaces the entry with this id, if there is one. The new one may have another key. */
    void update(String table, long id, Entry next);

    void delete(String table, long id);

    void commit();

    @Override
    void close();
  }
}
