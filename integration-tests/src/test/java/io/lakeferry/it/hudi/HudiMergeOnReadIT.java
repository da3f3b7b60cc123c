package io.lakeferry.it.hudi;

import io.lakeferry.it.LakeKind;

class HudiMergeOnReadIT extends HudiMirror {
  HudiMergeOnReadIT() {
    super(LakeKind.HUDI_MERGE_ON_READ);
  }
}
