package io.lakeferry.sink.hudi.timeline;

import java.nio.file.Path;
import java.util.List;

/**
 * The current files of one file group: a base file, and the log files that apply to it, in order.
 */
public record Slice(String fileId, Path baseFile, String baseInstant, List<Path> logFiles) {}
