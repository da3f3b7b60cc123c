package io.lakeferry.sink.iceberg;

class IcebergV3Test extends IcebergContract {
  @Override
  int formatVersion() {
    return 3;
  }
}
