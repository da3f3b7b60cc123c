/** The modes that read tables in passes and need no log: snapshot and cursor. */
@NullMarked
package io.lakeferry.source.pass;

import org.jspecify.annotations.NullMarked;
