package io.lakeferry.cli.plan;

/** What the worker that runs both connectors may use. */
record Machine(int cpus, long memoryBytes) {}
