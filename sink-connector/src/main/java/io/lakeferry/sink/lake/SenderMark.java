package io.lakeferry.sink.lake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;

/**
 * What one Debezium connector has sent to a topic, as far as it takes to tell its snapshots apart.
 * Names and ids are digests, and times are those at which it made records, in nanoseconds. 0 stands
 * for none.
 *
 * @param run the run that sent its newest record
 * @param replacedRun the run whose rows a later snapshot has replaced
 * @param snapshot the latest snapshot
 * @param firstTable the source table with which that snapshot began
 * @param snapshotAt the time of the first row that was read of it
 * @param changedAt the time of the newest change since then
 */
public record SenderMark(
    int sender,
    int run,
    int replacedRun,
    int snapshot,
    int firstTable,
    long snapshotAt,
    long changedAt) {

  void writeTo(ArrayNode json) {
    json.add(sender).add(run).add(replacedRun).add(snapshot).add(firstTable);
    json.add(snapshotAt).add(changedAt);
  }

  static SenderMark read(JsonNode json) {
    return new SenderMark(
        json.required(0).asInt(),
        json.required(1).asInt(),
        json.required(2).asInt(),
        json.required(3).asInt(),
        json.required(4).asInt(),
        json.required(5).asLong(),
        json.required(6).asLong());
  }
}
