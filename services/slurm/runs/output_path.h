#pragma once

#include "services/slurm/runs/run.h"

namespace hpcdeck::slurm {

struct OutputPlace {
    QString folder; // In which the job started.
    QString host;   // Of its script. Empty for the first of its nodes.
};

// The file that a pattern such as "out/%x-%A_%a.log" stands for. An empty one is Slurm's default.
QString outputPathOf(const QString& pattern, const Run& run, const OutputPlace& place);

// What the last of a script's #SBATCH lines, or else sbatch's command line, sets an option to. Empty where
// none does. The option goes by its letter, or its name.
QString sbatchOption(char letter, const QString& name, const QString& commandLine, const QString& script);

} // namespace hpcdeck::slurm
