#pragma once

#include "services/slurm/runs/run.h"

// Jobs as the controller has them. It keeps one for five minutes after its end, unless MinJobAge says
// otherwise.
namespace hpcdeck::slurm {

struct Remembered {
    Run run;
    QString reason;
    QString dependency;
    QString reservation;
    QString plannedNodes;
    qint64 plannedStart = 0;
    qint64 priority = 0;
    int restarts = 0;
    bool isBatch = false;
};

// A script's line for `squeue` with those options, which prints what `parseRemembered` reads.
QByteArray rememberedPart(const QByteArray& name, const QStringList& options, const QByteArray& separator);
QList<Remembered> parseRemembered(QByteArrayView text, const QByteArray& separator);

// The options that choose the jobs which have ended.
QStringList endedJobs();

} // namespace hpcdeck::slurm
