package io.lakeferry.sink.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SideBySideTest {
  private final Semaphore started = new Semaphore(0);
  private final AtomicBoolean ended = new AtomicBoolean();

  private void workUntilInterrupted() {
    started.release();
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      ended.set(true);
    }
  }

  private void onceTheOtherIsAtWork(Runnable own) {
    SideBySide.run(
        this::workUntilInterrupted,
        () -> {
          started.acquireUninterruptibly();
          own.run();
          return 1;
        });
  }

  @Test
  void bothRunAtOnceAndBothFinish() {
    Semaphore answered = new Semaphore(0);
    String result =
        SideBySide.run(
            () -> {
              started.release();
              answered.acquireUninterruptibly();
              ended.set(true);
            },
            () -> {
              started.acquireUninterruptibly();
              answered.release();
              return "own";
            });
    assertThat(result).isEqualTo("own");
    assertThat(ended).isTrue();
  }

  @Test
  void theOtherThreadsFailureArrivesUnwrapped() {
    RuntimeException failure = new WorkDirFullException("full", null);
    Runnable failing =
        () -> {
          throw failure;
        };
    assertThatThrownBy(() -> SideBySide.run(failing, () -> 1)).isSameAs(failure);
  }

  @Test
  void theCallersFailureEndsTheOtherWorkFirst() {
    assertThatThrownBy(() -> onceTheOtherIsAtWork(() -> Math.negateExact(Long.MIN_VALUE)))
        .isInstanceOf(ArithmeticException.class);
    assertThat(ended).isTrue();
  }

  @Test
  void anInterruptIsPassedOnAndKept() {
    assertThatThrownBy(() -> onceTheOtherIsAtWork(Thread.currentThread()::interrupt))
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(ended).isTrue();
  }
}
