#pragma once

namespace hpcdeck {

// A command on 32 nodes, against pdsh on the head.
void benchRun();
// Working out an action's impact on 10,000 nodes with 100,000 jobs, against reading Slurm's answer.
void benchImpact();

} // namespace hpcdeck
