package io.lakeferry.it.faults;

import io.lakeferry.it.faults.FaultRig.Fault;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every version of the lake must be a state that the bank had, whatever happens to the servers. */
class FaultsIT {
  @Test
  void eachKindOfFaultOnce() {
    try (FaultRig rig = new FaultRig()) {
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
    try (FaultRig rig = new FaultRig()) {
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
