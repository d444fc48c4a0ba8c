#pragma once

#include <QMap>
#include <QStringList>

#include <optional>
#include <string_view>
#include <vector>

namespace hpcdeck::slurm {

// Times here are seconds since the epoch, and 0 where there is none.

// How a job or a step ended.
struct Exit {
    // Slurm's own error for a file that it cannot open, cut down to the width of a signal's number.
    static constexpr int cannotOpenFile = 53;

    // Before Slurm 25.11, sacct takes this off every code that is as high.
    static constexpr int cutOff = 128;

    int code = 0;
    int signal = 0;
    bool mayBeCut = false; // The true code is `code`, or `code + cutOff`.

    // From "3:0", or from the raw status of wait(2), which older releases of squeue print.
    static Exit in(std::string_view text);
};

// What a job or a step was measured to use. Each is negative where it was not.
struct Measured {
    double cpuSeconds = -1;
    qint64 memoryKb = -1; // At its peak, over all tasks.
};

struct Step {
    QString id; // "batch", "extern", "0".
    QString name;
    QString state;
    QString nodeList;
    qint64 start = 0;
    qint64 end = 0;
    Exit exit;
    Measured used;
};

// One run of a job. A job that is requeued has several, and so has an id that is used again.
struct Run {
    QString id;        // "12", "12_5", "12_[6-9]" or "13+1".
    qint64 number = 0; // A task of an array has one of its own.
    QString name;
    QString user;
    QString account;
    QString partition;
    QString qos;
    // Slurm's word, or one of ours: ENDED where we saw it go and not how, CLUSTER_STOPPED where a stop ended
    // it, and RUNAWAY where only the database believes that it runs.
    QString state;
    QString nodeList;
    int nodes = 0;
    int cpus = 0;
    int gpus = 0;
    qint64 memoryMb = 0;
    qint64 submitted = 0; // A requeue sets it again.
    qint64 eligible = 0;
    qint64 start = 0;
    qint64 end = 0;
    qint64 elapsed = 0; // Without the time for which it was suspended.
    qint64 limit = 0;
    Exit exit;
    qint64 cancelledBy = -1; // A uid.
    Measured used;
    // Only the controller tells these.
    QString outputPath;
    QString errorPath;
    bool wasOnlySeen = false; // Its end is when a refresh missed it.
    // Only the database tells these. A job can be given more than it asks for, such as a whole core.
    int cpusAsked = 0;
    qint64 memoryAskedMb = 0;
    qint64 beforeResize = 0; // How long its job had run when a resize began this run.

    QList<Step> steps;                  // Only for a job's page.
    QMap<QString, qint64> tasksByState; // Where it stands for an array.
    std::vector<Run> taskRuns;          // The runs that it then stands for.

    // What tells it from every other run.
    QString key() const { return id + '@' + QString::number(submitted); }
    // "12" for a task of that array, and else empty.
    QString arrayId() const { return id.contains('_') ? id.section('_', 0, 0) : QString(); }
    bool hasEnded() const;
    // What the database makes up where it hears of a job's end before its start.
    bool isPlaceholder() const { return partition.isEmpty() && name == u"allocation"; }
    // It ended in a way that nobody wanted.
    bool hasFailed() const;
    // A job goes on after a resize, and may be put back in the queue.
    bool mayHaveNextRun() const;
    // Slurm also says TIMEOUT where a reservation ends, or a budget of time is used up.
    bool hasReachedLimit() const;
    // From when it could have started.
    std::optional<qint64> waited() const;
    // Of what it was given.
    std::optional<double> cpuShare() const;
    std::optional<double> memoryShare() const;
};

// Of a job with those steps. Steps that ran side by side held their memory together.
Measured useOfSteps(const QList<Step>& steps);

// As Slurm writes them, and takes them in a list.
const QStringList& endStates();

} // namespace hpcdeck::slurm
