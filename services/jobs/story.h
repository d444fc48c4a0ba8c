#pragma once

#include "services/slurm/runs/run.h"

// What became of a run, in plain words.
namespace hpcdeck::jobs {

// "exit code 3", "signal 11 (segmentation fault)"; empty where it ended well.
QString exitInWords(const slurm::Exit& exit);

// A few words for a table: "exit code 3", "3 completed, 1 failed".
QString glanceAt(const slurm::Run& run);

// Whole sentences. `canceller` is the name behind the run's uid, where that is known.
QString storyOf(const slurm::Run& run, const QString& canceller = {});

// What it could have asked for instead. Empty where it fitted, or was too short to tell.
QStringList hintsFor(const slurm::Run& run);

// "out of memory" for OUT_OF_MEMORY.
QString stateInWords(const QString& state);
// "3 completed, 1 failed", the most first.
QString countsInWords(const QMap<QString, qint64>& tasksByState);
// To the second where it is short: "45 s", "2 min 5 s", "3 h 20 min".
QString spanInWords(qint64 seconds);

} // namespace hpcdeck::jobs
