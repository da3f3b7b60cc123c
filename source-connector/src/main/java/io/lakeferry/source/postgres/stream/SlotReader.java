package io.lakeferry.source.postgres.stream;

import io.lakeferry.source.database.Inbox;

/** Brings a slot's messages into an inbox, on threads of its own. */
public interface SlotReader {
  /** Begins to connect. A failure, now or later, goes to the inbox. */
  Running start(HeldSlot slot, Inbox inbox);

  /** The bound on messages between the socket and the stream's caller. */
  long bufferBytes();

  /** One run of a reader. */
  interface Running {
    /** Returns within a few seconds, and by then has let go of the slot if the server answers. */
    void stop();
  }
}
