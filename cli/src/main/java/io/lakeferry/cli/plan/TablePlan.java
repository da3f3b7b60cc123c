package io.lakeferry.cli.plan;

import java.util.List;

/**
 * Describes one table's load. The key, strategy and chunks are what a load would choose now, and
 * the other figures are estimates.
 *
 * @param rowBytes a row's average size, before encoding and compression
 * @param pageRows the most rows that a page is expected to have
 * @param pageMemoryBytes the heap that the table's readers fill with pages
 * @param topicBytes what the load adds to the table's topic
 */
record TablePlan(
    String table,
    String topic,
    List<String> key,
    String strategy,
    int chunks,
    long rows,
    long rowBytes,
    long pageRows,
    long pageMemoryBytes,
    long topicBytes,
    long partitions,
    long fewestFiles,
    long mostFiles,
    long lakeBytes) {}
