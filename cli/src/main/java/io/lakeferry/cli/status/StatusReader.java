package io.lakeferry.cli.status;

import io.lakeferry.cli.servers.Login;
import io.lakeferry.cli.servers.LoginNote;
import java.net.URI;
import java.time.InstantSource;
import java.util.Set;

/** Gives other commands what {@code status URL} shows, so that all of them agree. */
public final class StatusReader implements AutoCloseable {
  private final Inquiry inquiry;

  /**
   * For a worker of this user's own {@code run} it reads the sink's notes, and otherwise the lake.
   *
   * @param connectors the names of a source and its sink, or none for all
   */
  public StatusReader(URI worker, Set<String> connectors) {
    InstantSource clock = InstantSource.system();
    RestApi connect = new RestApi(worker, LoginNote.find(worker).map(Login::joined).orElse(null));
    SinkView view = BrokerView.ofRun(worker).orElseGet(() -> new LakeView(clock));
    this.inquiry = new Inquiry(connect, view, connectors, clock);
  }

  /**
   * Asks the cluster again.
   *
   * @throws io.lakeferry.cli.servers.ServerException if Connect or the broker does not answer
   */
  public Status read() {
    return inquiry.ask();
  }

  @Override
  public void close() {
    inquiry.view().close();
  }
}
