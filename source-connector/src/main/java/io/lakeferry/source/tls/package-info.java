/** TLS for the drivers that take no key store settings of their own. */
@NullMarked
package io.lakeferry.source.tls;

import org.jspecify.annotations.NullMarked;
