package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;

/** A column under its name in the lake. */
record Field(String name, Column column) {
  static Field meta(String name) {
    return new Field(name, new Column(name, LakeType.STRING, true));
  }
}
