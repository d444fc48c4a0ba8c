#pragma once

namespace hpcdeck {

// From a job's allocation to the last slurmd's registration, against starting the same nodes while they are
// always on. The first is for 32 local nodes. The second is for a QEMU machine, and needs what the cloud's
// suites need.
void benchElastic();
void benchElasticMachine();

} // namespace hpcdeck
