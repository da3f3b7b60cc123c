package io.lakeferry.cli.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The picocli mixin of the commands that need a pipeline's source and its lake. */
public final class PipelineFiles {
  @Parameters(
      arity = "1..2",
      paramLabel = "CONFIG",
      description =
          "The pipeline's settings: one short file of properties, or the source's and the sink's"
              + " config as properties or as the JSON of Connect's REST API.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "The state folder of run (default: NAME.lakeferry beside the first CONFIG).")
  @Nullable Path folder;

  public StateFolder state() {
    return folder == null ? StateFolder.beside(files.get(0)) : new StateFolder(folder);
  }

  /** It always has a sink. */
  public PipelineConfig read() {
    return PipelineConfig.local(files, state());
  }
}
