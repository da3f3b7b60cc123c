package io.lakeferry.sink;

import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.work.WorkDir;
import java.util.function.BiFunction;

/** What sets one lake format's connector apart from the others. */
public record LakeFormat(SettingsSpec spec, BiFunction<SinkSettings, WorkDir, Lake> open) {}
