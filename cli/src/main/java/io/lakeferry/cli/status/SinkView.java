package io.lakeferry.cli.status;

import io.lakeferry.common.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A way to learn of a sink's tables, about which Connect's REST API says nothing. */
interface SinkView extends AutoCloseable {
  /** A table that a source of this cluster sends to the sink. */
  record Sent(String topic, String topicPrefix, TableId table) {}

  /**
   * What is known of a table in its sink. Times are in milliseconds.
   *
   * @param waitingSince when the oldest change was made that the sink has and the lake lacks
   * @param seenAt when the sink said so
   */
  record Seen(
      TableId table,
      @Nullable String phase,
      @Nullable Long waitingSince,
      @Nullable Long seenAt,
      @Nullable Long committedAt,
      @Nullable String trouble) {}

  /**
   * The sink's tables by topic, which may be more or fewer than those sent.
   *
   * @param notes takes a sentence on what is left out
   */
  Map<String, Seen> look(Deployed sink, List<Sent> sent, Consumer<String> notes);

  @Override
  default void close() {}
}
