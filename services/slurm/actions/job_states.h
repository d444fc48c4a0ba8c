#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// A job or one task of an array, as far as an action can change it.
struct JobState {
    QString id;       // As squeue shows it: 12, 12_5 or 13+1.
    QString recordId; // A task that has started has a number of its own besides.
    QString state;    // Empty where Slurm has dropped it.
    qint64 priority = 0;
    int restarts = 0;
    QString timeLimit;
    bool isHeldByUser = false;
    QString partition;

    bool waits() const;
    bool hasEnded() const;
};

QList<JobState> parseJobStates(const Reply& reply);

// 12_5 and 12_7 for 12_[5-7:2]. An id without brackets stands for itself.
QStringList tasksOf(const QString& id);

// A command takes this many ids, which keeps it well within an argument's length and the timeout.
constexpr qsizetype jobsPerCommand = 500;

States readJobs(Slurm& slurm, const QStringList& ids);
QList<QStringList> restoreJobs(QList<Restoration>& restorations, Slurm& slurm);

using JobJudge = std::function<Outcome::Result(const JobState& before, const JobState& after)>;

// An id that stands for several tasks has an outcome for each. `fields` are those that an undo restores.
ReadBack judgeJobs(const QStringList& ids, const JobJudge& judge, const QJsonObject& fields = {});

} // namespace hpcdeck::slurm
