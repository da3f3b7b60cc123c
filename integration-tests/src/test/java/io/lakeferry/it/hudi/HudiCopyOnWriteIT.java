package io.lakeferry.it.hudi;

import io.lakeferry.it.LakeKind;

class HudiCopyOnWriteIT extends HudiMirror {
  HudiCopyOnWriteIT() {
    super(LakeKind.HUDI_COPY_ON_WRITE);
  }
}
