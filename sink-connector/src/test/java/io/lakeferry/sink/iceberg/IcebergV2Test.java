package io.lakeferry.sink.iceberg;

class IcebergV2Test extends IcebergContract {
  @Override
  int formatVersion() {
    return 2;
  }
}
