package io.lakeferry.sink.record;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Computes digests of a record's parts. The digests are stored in the table's progress, so they
 * must be the same in every JVM.
 */
final class StableDigests {
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private StableDigests() {}

  /** Never 0, which stands for none. */
  static int of(@Nullable Object... parts) {
    int digest = 1;
    for (Object part : parts) {
      digest = mix(digest, ofValue(part));
    }
    return digest == 0 ? 1 : digest;
  }

  /** The mix is not linear, or a rise in one part could make up for a fall in another. */
  private static int mix(int digest, int more) {
    long both = (((long) digest << 32) | Integer.toUnsignedLong(more)) * MULTIPLIER;
    return (int) (((both ^ (both >>> 32)) * MULTIPLIER) >>> 32);
  }

  private static int ofValue(@Nullable Object value) {
    if (value != null && RecordFields.isScalar(value)) {
      return value.hashCode();
    }
    int digest = 1;
    if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        digest = mix(digest, ofValue(struct.getWithoutDefault(field.name())));
      }
    } else if (value instanceof List<?> list) {
      for (Object element : list) {
        digest = mix(digest, ofValue(element));
      }
    } else if (value instanceof Map<?, ?> map) {
      // Converters do not keep a map's order.
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        digest += mix(mix(1, ofValue(entry.getKey())), ofValue(entry.getValue()));
      }
    } else if (value instanceof byte[] bytes) {
      digest = ByteBuffer.wrap(bytes).hashCode();
    } else if (value != null) {
      digest = value.hashCode();
    }
    return value == null ? (int) MULTIPLIER : digest;
  }
}
