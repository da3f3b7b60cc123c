/** The metrics' names, and the MBeans that show them. docs/monitoring.md lists them. */
@NullMarked
package io.lakeferry.common.metrics;

import org.jspecify.annotations.NullMarked;
