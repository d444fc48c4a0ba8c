#pragma once

#include "services/slurm/framing.h"
#include "services/slurm/runs/run.h"

#include <QHash>

// Runs of jobs as the accounting database has them.
namespace hpcdeck::slurm {

// A script's line for `sacct` with those options. It prints times as seconds.
QByteArray sacctPart(const QByteArray& name, const QStringList& options);

// The options that print what `parseRuns` reads.
QStringList runFormat(const QByteArray& separator);
// Each run takes the use of its steps. It keeps the steps themselves only where that is asked for.
QList<Run> parseRuns(QByteArrayView text, const QByteArray& separator, bool keepSteps = false);
// `version` is what `sacct -V` has printed.
void markCutExitCodes(QList<Run>& runs, QByteArrayView version);

// The options that print for how long each run was suspended within the time that is asked for. A suspension
// that still lasts is not counted.
QStringList suspensionFormat(const QByteArray& separator);
// By the runs' keys.
QHash<QString, qint64> parseSuspensions(QByteArrayView text, const QByteArray& separator);

// The options that choose the runs which ended from one time to another, both included. With any such
// times, sacct leaves out the steps that lie outside them.
QStringList endedBetween(qint64 from, qint64 until);
// This misses a job that ran then, and is suspended now.
QStringList runningAt(qint64 time);
QStringList runsOfJobs(const QStringList& ids, qint64 from, qint64 until);
// Those of an id, or only the one that was submitted then.
QStringList runsOfJob(const QString& id, qint64 submitted = 0);

// Whether sacct has said that this cluster keeps no account.
bool lacksAccounting(const Part& sacct);
// Whether it may answer for a shorter time.
bool asksTooMuch(const Part& sacct);
Error databaseFailure(const Part& sacct);

// From a list such as "cpu=00:01:02,mem=11575296".
Measured measuredIn(std::string_view tres);

} // namespace hpcdeck::slurm
