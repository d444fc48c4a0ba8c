#pragma once

#include <QStringList>

namespace hpcdeck {

// On a real controller with 10,000 nodes and 1,000 jobs, over SSH. `parts` are among: commands, window,
// terminal, sview, load, memory, scale, jobs, fleet, watch.
void benchSlurm(const QStringList& parts);

} // namespace hpcdeck
