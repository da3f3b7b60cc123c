package io.lakeferry.source.load;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.TableShape;

/** What a reader needs to know of a load, besides its plan. */
public record LoadOrder(String origin, TableId table, long id, TableShape shape) {}
