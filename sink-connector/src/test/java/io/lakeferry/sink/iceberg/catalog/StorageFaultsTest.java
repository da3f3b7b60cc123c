package io.lakeferry.sink.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageFaultsTest {
  @TempDir Path folder;

  @Test
  void fileWithAFailedWriteNeverClosesCleanly() throws IOException {
    Path path = folder.resolve("file");
    AtomicBoolean full = new AtomicBoolean(true);
    FileOutputStream disk =
        new FileOutputStream(path.toFile()) {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            if (full.getAndSet(false)) {
              throw new IOException("No space left on device");
            }
            super.write(bytes, offset, length);
          }
        };
    DurableOutputStream out = new DurableOutputStream(path, disk);
    assertThatThrownBy(() -> out.write(new byte[1 << 20])).isInstanceOf(IOException.class);
    assertThatThrownBy(out::close).hasMessageContainingAll("No space", path.toString());
  }

  @Test
  void deadConnectionIsReplacedAndNoStatementIsRepeated() throws Exception {
    try (var pool = new CatalogConnections(Map.of("uri", "jdbc:sqlite:" + folder.resolve("db")))) {
      AtomicInteger runs = new AtomicInteger();
      assertThatThrownBy(
              () ->
                  pool.run(
                      connection -> {
                        runs.incrementAndGet();
                        connection.close();
                        throw new SQLException("connection lost", "08006");
                      }))
          .isInstanceOf(SQLException.class);
      assertThat(runs).hasValue(1);
      assertThat(pool.<Boolean>run(Connection::isClosed)).isFalse();
    }
  }
}
