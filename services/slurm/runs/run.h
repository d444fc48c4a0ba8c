#pragma once

#include <QMap>
#include <QStringList>

#include <optional>
#include <string_view>

namespace hpcdeck::slurm {

// Times here are seconds since the epoch, and 0 where there is none.

// How a job or a step ended.
struct Exit {
    // Slurm's own error for a file that it cannot open, cut down to the width of a signal's number.
    static constexpr int cannotOpenFile = 53;

    int code = 0;
    int signal = 0;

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
    QString state; // Slurm's word, or ENDED where we saw it go, and not how.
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

    QList<Step> steps;                  // Only for a job's page.
    QMap<QString, qint64> tasksByState; // Where it stands for an array.

    // What tells it from every other run.
    QString key() const { return id + '@' + QString::number(submitted); }
    // "12" for a task of that array, and else empty.
    QString arrayId() const { return id.contains('_') ? id.section('_', 0, 0) : QString(); }
    bool hasEnded() const;
    // What the database makes up where it hears of a job's end before its start.
    bool isPlaceholder() const { return partition.isEmpty() && name == u"allocation"; }
    // It ended in a way that nobody wanted.
    bool hasFailed() const;
    // From when it could have started.
    std::optional<qint64> waited() const;
    // Of what it was given.
    std::optional<double> cpuShare() const;
    std::optional<double> memoryShare() const;
};

// As Slurm writes them, and takes them in a list.
const QStringList& endStates();

} // namespace hpcdeck::slurm
