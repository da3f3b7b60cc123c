package io.lakeferry.source.debezium;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.debezium.config.Configuration;
import io.debezium.spi.storage.OffsetStorageReader;
import io.debezium.spi.storage.OffsetStorageWriter;
import io.debezium.spi.storage.OffsetStore;
import io.debezium.spi.storage.OffsetStoreProvider;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The engine's offset store. It gives the position to start from, and keeps nothing. */
public final class SeededOffsets implements OffsetStoreProvider {
  public static final String NAME = "lakeferry";

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public OffsetStore create(Configuration config) {
    return new Store(Engine.of(config.getString(Engine.RUN)).source().seed());
  }

  private record Store(Map<String, Object> seed) implements OffsetStore {
    @Override
    public OffsetStorageReader createReader(String namespace) {
      return new Reader(seed);
    }

    @Override
    public OffsetStorageWriter createWriter(String namespace) {
      return new Discarder();
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
      return completedFuture(Map.of());
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> values, Callback<Void> callback) {
      return CompletableFuture.allOf();
    }

    @Override
    public void configure(Configuration config) {}

    @Override
    public void start() {}

    @Override
    public void stop() {}
  }

  private record Reader(Map<String, Object> seed) implements OffsetStorageReader {
    @Override
    public <T> Map<String, Object> offset(Map<String, T> partition) {
      return seed;
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(
        Collection<Map<String, T>> partitions) {
      return partitions.stream().collect(Collectors.toMap(partition -> partition, this::offset));
    }
  }

  private static final class Discarder implements OffsetStorageWriter {
    @Override
    public void offset(Map<String, ?> partition, Map<String, ?> offset) {}

    @Override
    public boolean beginFlush(long timeout, TimeUnit unit) {
      return false;
    }

    @Override
    public Future<Void> doFlush(OffsetStore.Callback<Void> callback) {
      return CompletableFuture.allOf();
    }

    @Override
    public void cancelFlush() {}
  }
}
