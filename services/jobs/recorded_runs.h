#pragma once

#include "services/jobs/reader.h"

// Reads runs from the accounting database, and makes up for what sacct leaves out.
namespace hpcdeck::jobs {

struct RecordedRuns {
    QList<slurm::Run> runs;
    slurm::Part sacct; // How it ended, without its text.
};

// Those that sacct's options choose. There are none where it has failed.
RecordedRuns askForRuns(const QStringList& options, const Reader& reader, bool keepSteps = false);
// The same, and throws where it has failed.
QList<slurm::Run> requireRuns(const QStringList& options, const Reader& reader);

// The runs' ids, in lists that each fit one command.
QList<QStringList> idListsOf(const QList<slurm::Run>& runs);

// sacct has given only the steps that reach into the time from `from` on. The runs that have ended, and began
// before that, are asked for again by their ids.
void addEarlierSteps(QList<slurm::Run>& runs, qint64 from, const Reader& reader);

// Takes whole exit codes from the controller, for the runs that it still has.
void restoreExitCodes(QList<slurm::Run>& runs, const Reader& reader);

} // namespace hpcdeck::jobs
