package io.lakeferry.common.model;

/** A column as the lake sees it. */
public record Column(String name, LakeType type, boolean optional) {}
