package io.lakeferry.sink.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TemporalMappingsTest {
  private final ConnectTypeMapping zoned =
      TemporalMappings.of("io.debezium.time.ZonedTimestamp", RecordDialect.POSTGRES).orElseThrow();

  @Test
  void debeziumsUsualFormMeansWhatEveryOtherDoes() {
    DateTimeFormatter usual =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT);
    new Random(1)
        .longs(1000, -62_000_000_000_000_000L, 253_000_000_000_000_000L)
        .forEach(
            micros -> {
              OffsetDateTime time =
                  Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
              assertThat(zoned.cell(usual.format(time)).value()).isEqualTo(micros);
              assertThat(
                      zoned
                          .cell(time.withOffsetSameInstant(ZoneOffset.ofHours(2)).toString())
                          .value())
                  .isEqualTo(micros);
            });
  }

  @Test
  void aDayThatDoesNotExistIsRefused() {
    assertThatThrownBy(() -> zoned.cell("2023-02-29T00:00:00.000000Z"))
        .isInstanceOf(DateTimeException.class);
  }
}
