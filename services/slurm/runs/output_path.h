#pragma once

#include "services/slurm/runs/run.h"

namespace hpcdeck::slurm {

struct OutputPlace {
    QString folder; // In which the job started.
    QString host;   // Of its script. Empty for the first of its nodes.
};

// The file that a pattern such as "out/%x-%A_%a.log" stands for. An empty one is Slurm's default.
QString outputPathOf(const QString& pattern, const Run& run, const OutputPlace& place);

} // namespace hpcdeck::slurm
