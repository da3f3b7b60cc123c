package io.lakeferry.cli.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class ContainerTest {
  private static final BooleanSupplier NOT_ASKED =
      () -> {
        throw new AssertionError("Docker was asked");
      };

  @Test
  void dockerIsAskedOnlyWhenItIsChosen() {
    assertThat(Container.isChosen("auto", NOT_ASKED)).isFalse();
    assertThat(Container.isChosen("docker", () -> true)).isTrue();
  }

  @Test
  void choosingDockerWithoutAnEngineSaysWhatToDo() {
    assertThatThrownBy(() -> Container.isChosen("docker", () -> false))
        .hasMessageContainingAll("-Dlakeferry.servers=docker", "Start Docker");
  }

  @Test
  void aMisspeltChoiceIsRefused() {
    assertThatThrownBy(() -> Container.isChosen("dokcer", NOT_ASKED))
        .hasMessageContainingAll("dokcer", "auto or docker");
  }

  @Test
  void aBrokerPropertyBecomesTheImagesVariable() {
    assertThat(ContainerBroker.variable("abc.def_ghi-jkl")).isEqualTo("KAFKA_ABC_DEF__GHI___JKL");
  }
}
