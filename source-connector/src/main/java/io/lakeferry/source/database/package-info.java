/** What a database supplies: its tables and types, splitters, a chunk reader and a change log. */
@NullMarked
package io.lakeferry.source.database;

import org.jspecify.annotations.NullMarked;
