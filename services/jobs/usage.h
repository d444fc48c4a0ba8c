#pragma once

#include "services/store/ended_jobs.h"

namespace hpcdeck::jobs {

// What some runs took of a period. As in sreport, a run counts for the part of it that lies inside.
struct Use {
    QString name;
    qint64 from = 0; // Of a stretch of time.
    qint64 jobs = 0;
    double cpuSeconds = 0;
    double gpuSeconds = 0;
    double failedCpuSeconds = 0;
    // Of the runs that were measured: what they held, and what they made no use of.
    double measuredCpuSeconds = 0;
    double idleCpuSeconds = 0;
    double measuredMemory = 0; // In megabyte seconds.
    double idleMemory = 0;
    QList<qint64> waits; // Of those that started inside, the shortest first.

    std::optional<double> cpuShare() const;
    std::optional<double> memoryShare() const;
    // 0.5 for the median.
    std::optional<qint64> wait(double quantile) const;
};

// The largest first. `key` is such as a run's user.
QList<Use> useBy(QString slurm::Run::*key, const QList<slurm::Run>& runs, const store::Span& period);
Use useOfAll(const QList<slurm::Run>& runs, const store::Span& period);

enum class Stretch { Hour, Day, Week };
// For each of them in the operator's time zone, the earliest first.
QList<Use> useOverTime(Stretch stretch, const QList<slurm::Run>& runs, const store::Span& period);

} // namespace hpcdeck::jobs
