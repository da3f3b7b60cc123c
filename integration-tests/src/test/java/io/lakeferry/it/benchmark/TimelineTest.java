package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimelineTest {
  @Test
  void aProjectionGoesOnAtTheBestSpeedAndPaysForTheStartOnce() {
    Timeline timeline = new Timeline();
    timeline.note(5, 0);
    timeline.note(20, 100);
    timeline.note(30, 300);
    timeline.note(35, 300);
    timeline.note(40, 800);
    timeline.note(50, 900);

    assertThat(timeline.secondsFor(900)).isEqualTo(50);
    assertThat(timeline.secondsFor(1400)).isEqualTo(60);
  }
}
