/** What the SQL databases share: a pool, queries, chunk rules and the walk along a key. */
@NullMarked
package io.lakeferry.source.jdbc;

import org.jspecify.annotations.NullMarked;
