package io.lakeferry.source.mongodb;

import io.lakeferry.common.config.Problem;
import io.lakeferry.source.SelectionCheck;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.mongodb.load.MongoChunks;
import io.lakeferry.source.mongodb.log.MongoLog;
import io.lakeferry.source.pass.ModeRules;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;

/** Finds what stands in the way of mirroring, by trying what the connector will do. */
record Validation(
    MongoDbSettings settings, MongoCatalog catalog, MongoChunks chunks, MongoLog log) {
  List<Problem> problems() {
    List<Problem> unused = new ArrayList<>(new ModeRules(settings.source()).problems());
    settings.keyStore().problem().ifPresent(unused::add);
    settings.trustStore().problem().ifPresent(unused::add);
    if (!unused.isEmpty()) {
      return unused;
    }
    try {
      log.identity();
      if (settings.source().passes().followsLog()) {
        log.tryStream();
      }
      return ofCollections(catalog.list());
    } catch (ConnectException | UnavailableException e) {
      return List.of(
          new Problem(MongoDbSettings.CONNECTION_STRING, String.valueOf(e.getMessage())));
    }
  }

  private List<Problem> ofCollections(List<TableStatus> selected) {
    if (selected.isEmpty()) {
      return List.of(
          new Problem(
              MongoDbSettings.INCLUDE,
              MongoDbSettings.INCLUDE
                  + " matches no collection. Each expression must match a whole database.collection,"
                  + " as shop\\..* does. Views and MongoDB's own collections do not count."));
    }
    List<Problem> problems =
        new ArrayList<>(
            new SelectionCheck(
                    settings.source().settings(), settings.filter(), MongoDbSettings.INCLUDE)
                .problems(selected.stream().map(TableStatus::id).toList()));
    for (TableStatus status : selected) {
      if (status instanceof TableStatus.Refused refused) {
        problems.add(
            settings
                .problemWith(refused.id())
                .orElse(new Problem(MongoDbSettings.INCLUDE, refused.reason())));
      } else {
        chunks.problemWithCursor(status.id()).ifPresent(problems::add);
      }
    }

    return problems;
  }
}
