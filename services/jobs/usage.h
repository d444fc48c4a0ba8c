#pragma once

#include "services/slurm/queries/shares.h"
#include "services/store/ended_jobs.h"

#include <QSet>

namespace hpcdeck::jobs {

// What some runs took of a period. As in sreport, a run counts for the part of it that lies inside.
struct Use {
    QString name;
    store::Span span;
    qint64 jobs = 0; // One that was requeued or resized counts once.
    double cpuSeconds = 0;
    double gpuSeconds = 0;
    double failedCpuSeconds = 0;
    qint64 failedRuns = 0; // That ended inside.
    double cost = 0;       // Where the question has prices.
    // Of the runs that were measured: what they held, and what they made no use of.
    double measuredCpuSeconds = 0;
    double idleCpuSeconds = 0;
    double measuredMemory = 0; // In megabyte seconds.
    double idleMemory = 0;
    // Of the runs that started inside: their count, and how many of them waited for each number of seconds.
    qint64 starts = 0;
    QMap<qint64, qint64> waits;
    // Of an account.
    QString parent;
    double totalCpuSeconds = 0; // With its sub-accounts.
    double totalGpuSeconds = 0;

    QSet<QString> jobsThatMayGoOn; // They are counted, and a further run of one is not.

    std::optional<double> cpuShare() const;
    std::optional<double> memoryShare() const;
    // 0.5 for the median.
    std::optional<qint64> wait(double quantile) const;
    // Of other runs.
    void add(const Use& other);
};

// Each is in the operator's time zone.
enum class Stretch { Hour, Day, Week };

struct UsageQuestion {
    store::Span period;
    QString slurm::Run::*key = nullptr; // Such as a run's user. Null for a row each day.
    Stretch stretch = Stretch::Day;     // Of the sums over time.
    std::function<double(const slurm::Run&)> pricePerHour;
};

struct UsageSums {
    Use all;
    QList<Use> rows;     // The largest first, or the earliest day.
    QList<Use> overTime; // The earliest first.
};

// Sums runs as they come. It keeps only those that were suspended, and lie across a row's start or end.
class UsageTally {
public:
    // For how long each of the runs had been suspended at a time, by their keys.
    using Suspensions = std::function<QHash<QString, qint64>(const QList<slurm::Run>&, qint64 time)>;

    // `now` is the end so far of a run that has none.
    UsageTally(const UsageQuestion& question, qint64 now);

    // The runs of one job must come in their order.
    void add(const slurm::Run& run);
    // A suspension whose time is not told is spread evenly over its run.
    UsageSums finish(const Suspensions& suspensions);

private:
    qint64 endOf(const slurm::Run& run) const { return run.end > 0 ? run.end : m_now; }
    // The starts and ends of rows that lie inside the run.
    QList<qint64> bordersWithin(const slurm::Run& run) const;
    void forEachUseOf(const slurm::Run& run, const std::function<void(Use&)>& visit);
    // `timeRun` has how long it had run at some times between its start and its end.
    void addTimeOf(const slurm::Run& run, QMap<qint64, qint64> timeRun);

    UsageQuestion m_question;
    qint64 m_now;
    UsageSums m_sums;
    QHash<QString, Use> m_byName;
    QSet<QString> m_resized; // The jobs whose next run has not waited.
    QList<slurm::Run> m_suspended;
};

// Gives each account the hours of all below it, and adds a row for one that has only those.
void addSubAccounts(QList<Use>& accounts, const slurm::queries::Parents& parents);

} // namespace hpcdeck::jobs
