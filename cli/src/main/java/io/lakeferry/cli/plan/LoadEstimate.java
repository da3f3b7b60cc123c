package io.lakeferry.cli.plan;

import io.lakeferry.cli.config.Connectors;
import io.lakeferry.cli.config.PipelineConfig;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.sink.partition.Partitioning;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.source.settings.SourceSettings;
import java.util.ArrayList;
import java.util.List;

/**
 * Estimates the pages, memory and files of one table's load from its chunks and a sample, and warns
 * of settings that suit it badly.
 */
final class LoadEstimate {
  /** A reader holds a page's rows, their compressed form and the encoded page. */
  private static final int COPIES_OF_A_PAGE = 3;

  private static final int PAGE_HEADER_BYTES = 400;
  private static final int MANY_PARTITIONS = 10;

  private final PipelineConfig config;
  private final SinkSettings sink;
  private final TableId table;
  private final double lakeRowBytes;
  private final TablePlan plan;

  LoadEstimate(
      PipelineConfig config,
      TableId table,
      String topic,
      TableSchema schema,
      ChunkPlan chunks,
      long rows,
      SampleStatistics sample) {
    this.config = config;
    this.sink = config.sinkSettings();
    this.table = table;
    this.lakeRowBytes = sample.lakeRowBytes();
    SourceSettings source = config.sourceSettings();
    long fitting =
        fitting(source.pageSize(table), PayloadCutter.PIECE_BYTES, sample.compressedRowBytes());
    long pageRows = Math.min(fitting, divideUp(rows, chunks.size()));
    long groupBytes =
        Math.min(
            PayloadCutter.MAX_GROUP_BYTES,
            Math.round(divideUp(rows, chunks.size()) * sample.compressedRowBytes()));
    long batchBytes = Math.min(Payload.MAX_BYTES, Math.round(pageRows * sample.rowBytes()));
    long readerBytes = groupBytes + COPIES_OF_A_PAGE * Math.max(batchBytes, sample.largestRow());
    long partitions = sample.partitions(rows);
    long fileRows = fitting(sink.fileMaxRows(table), sink.fileTargetBytes(table), lakeRowBytes);
    long fewestFiles = partitions * divideUp(divideUp(rows, partitions), fileRows);
    // Each writer but one may leave a part-filled file in each partition.
    int writers = sink.oneWriterPerTable() ? 1 : Math.min(sink.loadWorkers(), chunks.size());
    long spareFiles = partitions * (writers - 1L);
    this.plan =
        new TablePlan(
            table.toString(),
            topic,
            schema.key(),
            chunks.strategy(),
            chunks.size(),
            rows,
            Math.round(sample.rowBytes()),
            pageRows,
            readerBytes * Math.min(chunks.size(), source.extractParallelism()),
            topicBytes(
                rows * sample.compressedRowBytes(),
                Math.max(chunks.size(), divideUp(rows, fitting))),
            partitions,
            fewestFiles,
            Math.min(rows, fewestFiles + spareFiles),
            Math.round(rows * lakeRowBytes));
  }

  private static long fitting(long maxRows, long maxBytes, double rowBytes) {
    return Math.max(1, Math.min(maxRows, (long) (maxBytes / rowBytes)));
  }

  private static long divideUp(long amount, long size) {
    return -Math.floorDiv(-amount, size);
  }

  private long topicBytes(double compressed, long pages) {
    Settings source = config.source().settings();
    boolean staged = config.sourceSettings().staging().location().isPresent();
    boolean base64 = source.raw("value.converter").orElse("Json").contains("Json");
    double payload = staged ? 0 : compressed * (base64 ? 4.0 / 3 : 1);
    return Math.round(payload) + pages * PAGE_HEADER_BYTES;
  }

  TablePlan plan() {
    return plan;
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    long small = sink.smallFileBytes(table);
    long partitionBytes = plan.lakeBytes() / plan.partitions();
    if (plan.partitions() >= MANY_PARTITIONS && partitionBytes < small) {
      warnings.add(
          "Table %s gets tiny partitions: about %d, of %s each. Choose a coarser %s, or cluster.by instead."
              .formatted(
                  table,
                  plan.partitions(),
                  ByteSizes.text(partitionBytes),
                  Settings.keyFor(table, Partitioning.PARTITION_BY)));
    }
    long fileRows = sink.fileMaxRows(table);
    if (plan.rows() / plan.partitions() > fileRows && fileRows * lakeRowBytes < small) {
      warnings.add(
          "Table %s gets small files, of about %s: %s"
              .formatted(
                  table,
                  ByteSizes.text(Math.round(fileRows * lakeRowBytes)),
                  sink.smallFileRemedy(table)));
    }
    if (config.sink().isPresent()
        && !Connectors.subscription(config.sink().get().config()).test(plan.topic())) {
      warnings.add(
          "The sink does not read %s, the topic of table %s. Give it topics.regex=%s\\.pages\\..*"
              .formatted(plan.topic(), table, config.sourceSettings().topicPrefix()));
    }
    return warnings;
  }
}
