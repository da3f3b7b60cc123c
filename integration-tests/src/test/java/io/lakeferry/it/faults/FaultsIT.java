package io.lakeferry.it.faults;

import io.lakeferry.it.LakeKind;
import io.lakeferry.it.faults.FaultRig.Fault;
import io.lakeferry.it.store.SourceKind;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every version of the lake must be a state that the bank had, whatever happens to the servers. */
class FaultsIT {
  @Test
  void postgresIntoIceberg() {
    eachKindOfFaultOnce(SourceKind.POSTGRES, LakeKind.ICEBERG_MERGE_ON_READ);
  }

  // Sources and lakes meet only in pages, so these pairs cover the rest of them.
  @ParameterizedTest
  @CsvSource({"MYSQL, HUDI_MERGE_ON_READ", "MONGODB, HUDI_COPY_ON_WRITE"})
  @Tag("soak")
  void eachKindOfFaultOnce(SourceKind source, LakeKind kind) {
    try (FaultRig rig = new FaultRig(source, kind)) {
      rig.duringLoad(Fault.KILL_SINK_WORKER);
      rig.duringLoad(Fault.KILL_SOURCE_WORKER);
      rig.possibleFaults().forEach(rig::duringStream);
      rig.finish();
    }
  }

  @Test
  @Tag("soak")
  void soak() {
    Random random = new Random(Long.getLong("soak.seed", 1));
    String lake = System.getProperty("soak.lake", "iceberg_merge_on_read");
    String source = System.getProperty("soak.source", "postgres");
    try (FaultRig rig =
        new FaultRig(
            SourceKind.valueOf(source.toUpperCase(Locale.ROOT)),
            LakeKind.valueOf(lake.toUpperCase(Locale.ROOT)))) {
      List<Fault> faults = rig.possibleFaults();
      for (int i = 0; i < Integer.getInteger("soak.faults", 100); i++) {
        Fault fault = faults.get(random.nextInt(faults.size()));
        if (i == 0 || random.nextInt(3) == 0) {
          rig.duringLoad(fault);
        } else {
          rig.duringStream(fault);
        }
      }
      rig.finish();
    }
  }
}
