package io.lakeferry.source.mysql.log.ddl;

import io.lakeferry.source.mysql.types.Declaration;

/**
 * A column as the schema history keeps it.
 *
 * @param computed whether it is generated from other columns
 * @param numbered whether it is AUTO_INCREMENT
 */
public record ColumnDefinition(
    String name, Declaration declared, boolean nullable, boolean computed, boolean numbered) {}
