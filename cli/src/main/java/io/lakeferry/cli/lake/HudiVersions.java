package io.lakeferry.cli.lake;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Part;
import io.lakeferry.sink.hudi.HudiSettings;
import io.lakeferry.sink.hudi.timeline.HudiTimeline;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;
import org.jspecify.annotations.Nullable;

/** The tables under the sink's base path, read by {@link HudiReader}. */
record HudiVersions(HudiSettings settings) implements LakeReader {
  private static final String PROGRESS = "lakeferry.progress";
  private static final String LAYOUT = "lakeferry.layout";
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  public Optional<LakeVersion> current(LakeName name, TableId source) {
    Optional<HudiReader> table =
        HudiReader.open(
            new HudiTimeline(settings, name, source).storage(), "file:" + settings.tablePath(name));
    return table.flatMap(
        reader ->
            reader
                .extraMetadata(PROGRESS)
                .map(text -> new Version(reader, Progress.fromJson(name, text), layout(reader))));
  }

  private static Layout layout(HudiReader reader) {
    try {
      return JSON.readValue(reader.extraMetadata(LAYOUT).orElse(""), Layout.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException("The Hudi table's stored columns are damaged", e);
    }
  }

  @Override
  public void close() {}

  /** The source's columns, and the names that Hudi has for them. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Layout(TableSchema schema, List<String> names, @Nullable String note) {}

  private record Version(HudiReader reader, Progress progress, Layout layout)
      implements LakeVersion {
    @Override
    public String id() {
      return reader.latestInstant();
    }

    @Override
    public Instant committedAt() {
      return reader.latestTime();
    }

    @Override
    public List<Column> columns() {
      return layout.schema().columns();
    }

    @Override
    public Optional<String> note() {
      return Optional.ofNullable(layout.note());
    }

    @Override
    public List<Part> parts() {
      return reader.slices(id()).stream().<Part>map(slice -> new Group(this, slice)).toList();
    }
  }

  private record Group(Version version, FileSlice slice) implements LakeVersion.Part {
    @Override
    public String name() {
      return version.reader().committedFiles(slice).toString();
    }

    @Override
    public void read(List<Column> columns, LakeVersion.Rows rows) {
      Layout layout = version.layout();
      List<String> names = new ArrayList<>();
      columns.forEach(
          column -> names.add(layout.names().get(layout.schema().indexOf(column.name()))));
      names.add(HoodieRecord.COMMIT_TIME_METADATA_FIELD);
      @Nullable Object[] values = new Object[columns.size()];
      version
          .reader()
          .scan(
              List.of(slice),
              version.id(),
              names,
              row -> {
                for (int i = 0; i < values.length; i++) {
                  values[i] = LakeValues.of(columns.get(i).type(), row.get(i));
                }
                rows.accept(values, Objects.hashCode(row.get(values.length)));
              });
    }
  }
}
