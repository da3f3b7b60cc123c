package io.lakeferry.source.offset;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.column.ColumnRulesFingerprint;
import io.lakeferry.source.column.ColumnSettings;
import io.lakeferry.source.database.CatalogEvidence;
import io.lakeferry.source.database.TableShape;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A table's shape as of the last moment at which it was known to match what was sent. Later
 * readings of the catalog are compared with it. It has an offset partition of its own, as all
 * tables' shapes would not fit into one offset.
 *
 * @param id names its partition, so that a new baseline never replaces one that a stored offset
 *     names
 * @param logged see {@link io.lakeferry.source.database.TableStatus.Usable}
 * @param dropped the columns that were dropped since the load, which older rows of the log have
 * @param imprint what the column settings made of the shape, which is the source's own
 * @param unannounced the dropped columns of which the sink has yet to be told
 * @param earlierIds the baselines that were still stored beside it, which a later run has to delete
 */
public record TableBaseline(
    long id,
    TableShape shape,
    String logged,
    List<Column> dropped,
    List<String> refreshTokens,
    ColumnRulesFingerprint imprint,
    CatalogEvidence evidence,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unannounced,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Long> earlierIds) {
  /** Format 1 has no evidence, so such a baseline adopts that of its first reading. */
  public TableBaseline {
    evidence = Objects.requireNonNullElse(evidence, CatalogEvidence.NONE);
    unannounced = Objects.requireNonNullElse(unannounced, List.of());
    earlierIds = Objects.requireNonNullElse(earlierIds, List.of());
  }

  public TableBaseline with(CatalogEvidence newer) {
    return new TableBaseline(
        id, shape, logged, dropped, refreshTokens, imprint, newer, unannounced, earlierIds);
  }

  public TableBaseline with(ColumnRulesFingerprint newer) {
    return new TableBaseline(
        id, shape, logged, dropped, refreshTokens, newer, evidence, unannounced, earlierIds);
  }

  public TableBaseline withId(long newer, List<Long> earlier) {
    return new TableBaseline(
        newer, shape, logged, dropped, refreshTokens, imprint, evidence, unannounced, earlier);
  }

  public TableBaseline withRefreshTokens(List<String> tokens) {
    return new TableBaseline(
        id, shape, logged, dropped, tokens, imprint, evidence, unannounced, earlierIds);
  }

  public TableBaseline withUnannounced(List<String> columns) {
    return new TableBaseline(
        id, shape, logged, dropped, refreshTokens, imprint, evidence, columns, earlierIds);
  }

  /** Whether none of these values of full.refresh is a new one. */
  public boolean answers(List<String> tokens) {
    return IntStream.range(0, tokens.size())
        .allMatch(i -> tokens.get(i).isEmpty() || tokens.get(i).equals(refreshTokens.get(i)));
  }

  /** Whether these settings send what was sent. */
  public boolean suits(ColumnSettings settings, TableId table) {
    return imprint.holds(settings, table, shape, dropped);
  }
}
