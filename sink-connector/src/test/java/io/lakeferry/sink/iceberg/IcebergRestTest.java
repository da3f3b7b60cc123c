package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.LakeWriterContract;
import io.lakeferry.sink.lake.TestChanges;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract through a REST catalog, whose server can also act at the moment of the swap. */
class IcebergRestTest extends LakeWriterContract<IcebergFixture> {
  private RestCatalogServer server;

  @Override
  protected IcebergFixture openFixture(Path folder) {
    IcebergFixture fixture = new IcebergFixture(folder, 2);
    server = fixture.serveRest();
    return fixture;
  }

  private void beforeNextSwap(Runnable interference) {
    server.onNextCommit(
        commit -> {
          interference.run();
          return commit.get();
        });
  }

  @Test
  void zombieThatIsOvertakenAtTheSwapLoses() {
    LakeTable owner = lake.table();
    beforeNextSwap(() -> lake.load(owner, PEOPLE, people(0, 1)));
    assertThatThrownBy(() -> lake.load(table, PEOPLE, people(5, 6)))
        .isInstanceOf(ConflictException.class);
    beforeNextSwap(() -> lake.merge(owner, new TestChanges(PEOPLE)));
    assertThatThrownBy(() -> lake.merge(table, new TestChanges(PEOPLE).insert(9L, "zombie")))
        .isInstanceOf(ConflictException.class);
    beforeNextSwap(() -> lake.merge(owner, new TestChanges(PEOPLE)));
    assertThatThrownBy(() -> lake.load(table, PEOPLE, people(5, 6)))
        .isInstanceOf(ConflictException.class);
    assertThat(lake.rows()).containsExactly(row(0L, "p0"));
    assertThat(lake.storedFiles()).hasSize(1);
  }

  @Test
  void triesAgainAfterLosingToAHarmlessCommit() {
    lake.load(table, PEOPLE, people(0, 2));
    beforeNextSwap(() -> lake.iceberg().newAppend().commit());
    lake.merge(table, new TestChanges(PEOPLE).remove(1, 0L));
    assertThat(lake.rows()).containsExactly(row(1L, "p1"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void commitThatLandedCountsWhateverTheAnswer(boolean refusal) {
    server.onNextCommit(
        commit -> {
          commit.get();
          throw refusal ? new CommitFailedException("repeat") : new IllegalStateException("lost");
        });
    lake.load(table, PEOPLE, people(0, 1));
    assertThat(lake.rows()).containsExactly(row(0L, "p0"));
  }

  @Test
  void commitThatLandedKeepsItsFilesThoughItsSnapshotExpiresBeforeTheRefusalArrives() {
    lake.load(table, PEOPLE, people(0, 1));
    server.onNextCommit(
        commit -> {
          commit.get();
          lake.iceberg().newFastAppend().commit();
          new OtherEngine(lake).expire();
          throw new CommitFailedException("repeat");
        });
    assertThatThrownBy(() -> lake.merge(table, new TestChanges(PEOPLE).upsert(1L, "kept")))
        .isInstanceOf(CommitFailedException.class);
    assertThat(lake.rows()).containsExactlyInAnyOrder(row(0L, "p0"), row(1L, "kept"));
  }

  @Test
  void commitWithUnknownOutcomeKeepsItsFilesAndMayLandLater() {
    lake.load(table, PEOPLE, people(0, 2));
    AtomicReference<Supplier<Object>> delayed = new AtomicReference<>();
    server.onNextCommit(
        commit -> {
          delayed.set(commit);
          throw new IllegalStateException("gateway timeout");
        });
    assertThatThrownBy(() -> lake.merge(table, new TestChanges(PEOPLE).upsert(1L, "late")))
        .isInstanceOf(CommitStateUnknownException.class);
    delayed.get().get();
    assertThat(lake.rows()).containsExactlyInAnyOrder(row(0L, "p0"), row(1L, "late"));
  }

  @Test
  void validationReportsARefusedTokenWithoutRepeatingIt() {
    assertThat(lake.lake(Map.of()).validate()).isEmpty();
    assertThat(lake.lake(Map.of("iceberg.catalog.token", "hunter2")).validate())
        .singleElement()
        .asString()
        .contains("iceberg.catalog.token", "refused")
        .doesNotContain("hunter2");
  }
}
