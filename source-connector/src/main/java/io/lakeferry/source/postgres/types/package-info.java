/** PostgreSQL's types: the lake type of each, and its readers for loads and for the log. */
@NullMarked
package io.lakeferry.source.postgres.types;

import org.jspecify.annotations.NullMarked;
