package io.lakeferry.source.database;

/**
 * A place between two transactions.
 *
 * @param order positive, and rises with every commit; a replay gives the same numbers
 * @param token whatever else the database needs to resume there and to recognise the place
 */
public record LogPosition(long order, String token) {}
