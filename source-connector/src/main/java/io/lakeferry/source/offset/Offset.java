package io.lakeferry.source.offset;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source partition with its offset, both flat and never changed once made, as Connect needs. */
public record Offset(Map<String, Object> partition, @Nullable Map<String, Object> value) {}
