package io.lakeferry.sink.iceberg;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Changes the table as another engine would, with Iceberg's own writers. */
record OtherEngine(IcebergFixture lake) {
  void compact() throws IOException {
    Table table = lake.iceberg();
    List<Record> records = lake.records();
    Collections.reverse(records);
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (FileScanTask task : lake.tasks()) {
      rewrite.deleteFile(task.file());
      task.deletes().forEach(rewrite::deleteFile);
    }
    rewrite.addFile(write(table, records, null)).commit();
  }

  void expire() {
    lake.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  /** Makes a table of one row that is partitioned and sorted by its column "region". */
  void createPartitioned(int formatVersion) throws IOException {
    Schema schema = new Schema(NestedField.required(1, "region", Types.StringType.get()));
    Table table =
        lake.catalog
            .buildTable(IcebergFixture.ID, schema)
            .withPartitionSpec(PartitionSpec.builderFor(schema).identity("region").build())
            .withSortOrder(SortOrder.builderFor(schema).asc("region").build())
            .withProperty("format-version", "" + formatVersion)
            .create();
    Record row = GenericRecord.create(schema).copy("region", "north");
    table.newAppend().appendFile(write(table, List.of(row), row)).commit();
  }

  /** In format 2 this is one delete file for all the data files. */
  void deleteFirstRowOfEachFile() throws IOException {
    Table table = lake.iceberg();
    List<String> files = lake.tasks().stream().map(t -> t.file().location()).sorted().toList();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    if (((BaseTable) table).operations().current().formatVersion() == 2) {
      var out = Parquet.writeDeletes(newFile(table)).withSpec(table.spec()).buildPositionWriter();
      try (out) {
        files.forEach(file -> out.write(PositionDelete.create().set(file, 0)));
      }
      delta.addDeletes(out.toDeleteFile());
    } else {
      var out = Deletes.writeDVs(EncryptedFiles.plainAsEncryptedOutput(newFile(table)), f -> null);
      try (out) {
        files.forEach(file -> out.delete(file, 0, table.spec(), null));
      }
      out.result().deleteFiles().forEach(delta::addDeletes);
    }
    delta.commit();
  }

  void deleteByEquality(long id) throws IOException {
    Table table = lake.iceberg();
    Schema key = table.schema().select("id");
    var out =
        Parquet.writeDeletes(newFile(table))
            .withSpec(table.spec())
            .rowSchema(key)
            .equalityFieldIds(key.findField("id").fieldId())
            .createWriterFunc(GenericParquetWriter::create)
            .<Record>buildEqualityWriter();
    try (out) {
      out.write(GenericRecord.create(key).copy("id", id));
    }
    table.newRowDelta().addDeletes(out.toDeleteFile()).commit();
  }

  private static DataFile write(Table table, List<Record> rows, Record partition)
      throws IOException {
    var out =
        Parquet.writeData(newFile(table))
            .forTable(table)
            .withPartition(partition)
            .createWriterFunc(GenericParquetWriter::create)
            .<Record>build();
    try (out) {
      rows.forEach(out::write);
    }
    return out.toDataFile();
  }

  private static OutputFile newFile(Table table) {
    return table.io().newOutputFile(table.location() + "/other/" + UUID.randomUUID() + ".parquet");
  }
}
