package io.lakeferry.sink.iceberg;

class CopyOnWriteV2Test extends CopyOnWriteContract {
  @Override
  int formatVersion() {
    return 2;
  }
}
