package io.lakeferry.source.delivery;

import io.lakeferry.common.page.PageValues;
import io.lakeferry.source.load.ChunkAssignment;
import io.lakeferry.source.load.ChunkedLoad;
import io.lakeferry.source.load.LoadSpec;
import io.lakeferry.source.load.RecordDelivery;
import io.lakeferry.source.offset.SourceOffset;
import io.lakeferry.source.task.OutgoingRecord;
import io.lakeferry.source.task.RecordOutbox;
import io.lakeferry.source.task.TaskContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Sends each page as one record. The sink orders them, so loads and changes flow side by side. */
public record PageDelivery(TaskContext context) implements RecordDelivery {
  // Connect collects acknowledgements between polls, so a long wait would hold offsets back.
  private static final Duration WAIT = Duration.ofMillis(50);

  @Override
  public ChunkedLoad newLoad(LoadSpec spec, ChunkAssignment share) {
    return new ChunkedLoad(context, spec, share);
  }

  @Override
  public List<SourceRecord> poll(RecordOutbox outbox, Optional<SourceOffset> report)
      throws InterruptedException {
    List<OutgoingRecord> records = new ArrayList<>();
    report.ifPresent(
        offset -> records.add(new OutgoingRecord(context.topics().heartbeat(), null, offset)));
    records.addAll(outbox.take(WAIT));
    return records.stream().map(this::toRecord).toList();
  }

  private SourceRecord toRecord(OutgoingRecord record) {
    SchemaAndValue value = valueOf(record.page());
    SourceOffset offset = record.offset();
    SourceRecord sent =
        new SourceRecord(
            offset.partition(), offset.value(), record.topic(), 0, value.schema(), value.value());
    return context.metrics().sends().watch(sent, record.acknowledged());
  }

  /** Without a page it is a heartbeat. */
  private SchemaAndValue valueOf(byte @Nullable [] page) {
    long now = context.clock().millis();
    if (PageValues.takesBytes(context.settings().settings())) {
      return new SchemaAndValue(
          Schema.BYTES_SCHEMA, page == null ? PageValues.bytesOfHeartbeat(now) : page);
    }
    Struct struct = page == null ? PageValues.ofHeartbeat(now) : PageValues.ofPage(page);
    return new SchemaAndValue(struct.schema(), struct);
  }

  /** A dropped page is lost, so it stays unacknowledged. */
  @Override
  public void acknowledged(SourceRecord record, boolean dropped) {
    if (!dropped) {
      context.metrics().sends().acknowledged(record, false);
    }
  }
}
