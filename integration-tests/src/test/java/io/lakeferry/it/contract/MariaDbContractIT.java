package io.lakeferry.it.contract;

import io.lakeferry.it.store.SourceKind;

class MariaDbContractIT extends MySqlContractIT {
  @Override
  SourceKind kind() {
    return SourceKind.MARIADB;
  }
}
