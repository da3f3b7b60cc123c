package io.lakeferry.cli.plan;

import java.util.List;

/**
 * All that the command reports. Its JSON has these names.
 *
 * @param problems what would stop a connector or a table
 * @param warnings what would work, but badly
 * @param notes what was assumed or not checked
 */
record Plan(
    List<TablePlan> tables,
    Machine machine,
    List<Recommendation> recommendations,
    List<String> problems,
    List<String> warnings,
    List<String> notes) {}
