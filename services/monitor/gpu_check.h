#pragma once

#include "services/core/finding.h"

namespace hpcdeck::monitor {

// From a node's answer to the check: how many GPUs Slurm has for it, and each line of nvidia-smi.
QList<Finding> findingsOnGpus(const QByteArray& answer);

} // namespace hpcdeck::monitor
