package io.lakeferry.sink.iceberg;

import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the files that one edit writes, and deletes those that are not wanted. Thread-safe. */
final class EditFiles {
  private static final Logger LOG = LoggerFactory.getLogger(EditFiles.class);

  private final FileIO io;
  private final LocationProvider locations;
  private final String editId = UUID.randomUUID().toString();
  private final AtomicInteger count = new AtomicInteger();
  private final Set<String> created = ConcurrentHashMap.newKeySet();

  EditFiles(TableOperations table) {
    this.io = table.io();
    this.locations = table.locationProvider();
  }

  OutputFile create(String suffix) {
    String name = String.format(Locale.ROOT, "%s-%05d%s", editId, count.incrementAndGet(), suffix);
    String location = locations.newDataLocation(name);
    created.add(location);
    return io.newOutputFile(location);
  }

  /** A file that cannot be deleted is only litter, as nothing refers to it. */
  void delete(String location) {
    created.remove(location);
    try {
      io.deleteFile(location);
    } catch (RuntimeException e) {
      LOG.warn("Cannot delete the unused file {}: {}", location, e.toString());
    }
  }

  void deleteAll() {
    created.forEach(this::delete);
  }
}
