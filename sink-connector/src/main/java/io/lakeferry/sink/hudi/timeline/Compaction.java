package io.lakeferry.sink.hudi.timeline;

import java.util.List;

/** A pending compaction, with the slices as they were when it was scheduled. */
public record Compaction(String instant, List<Slice> slices) {}
