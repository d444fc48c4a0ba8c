#pragma once

#include "services/core/progress.h"
#include "services/slurm/framing.h"

namespace hpcdeck::slurm {

// What a script's parts printed.
struct Parts {
    QByteArray text;
    QByteArray mark;

    // Throws where the answer lacks it. It points into the text.
    Part operator[](const QByteArray& name) const { return requirePart(text, mark, name); }
};

// Runs a script on a cluster, after the prelude that finds Slurm and defines `part`.
class ScriptRunner {
public:
    virtual ~ScriptRunner() = default;

    // Its parts together must keep within the cluster's timeout, and a few seconds.
    virtual Parts ask(const QByteArray& script, Progress& progress) = 0;
};

} // namespace hpcdeck::slurm
