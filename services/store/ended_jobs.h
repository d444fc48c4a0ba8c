#pragma once

#include "services/core/files.h"
#include "services/slurm/runs/run.h"
#include "services/store/database.h"

#include <QJsonObject>

namespace hpcdeck::store {

// Seconds since the epoch.
struct Span {
    qint64 from = 0;
    qint64 until = 0;

    bool operator==(const Span&) const = default;
};

// Where a cluster's ended jobs came from, as of the last look.
struct JobSource {
    qint64 checked = 0; // When it was last asked what this login may see. 0 before the first look.
    bool hasAccounting = false;
    bool isPartial = false;
    QString slurmCluster;
    QJsonObject parents; // Of each account that was seen, so that one which is deleted keeps its place.

    bool operator==(const JobSource&) const = default;
    void fields(auto& field)
    {
        field("checked", checked);
        field("accounting", hasAccounting);
        field("partial", isPartial);
        field("slurm_cluster", slurmCluster);
        field("parents", parents);
    }
};

// The runs of jobs that have ended, by the hour of their end, and how much of each hour is known in full.
class EndedJobs {
public:
    static constexpr qint64 secondsPerHour = 3600;
    static constexpr qint64 mostBytes = 64 << 20; // Of one cluster.

    explicit EndedJobs(Database database) : m_database(std::move(database)) {}

    JobSource source(const QString& cluster) const;
    // What came from another of Slurm's clusters is forgotten, and what another login saw is asked again.
    void setSource(const QString& cluster, const JobSource& source) const;

    // `known` is a time of which these are all the runs. It starts on the hour, or where the known time ends.
    void add(const QString& cluster, const QList<slurm::Run>& runs, const Span& known = {}) const;
    // The parts of that time that are not known in full, the latest first. Each starts as `add` needs.
    QList<Span> unknown(const QString& cluster, const Span& wanted) const;

    // Of the hours that the span touches.
    qint64 count(const QString& cluster, const Span& span) const;
    // The latest first. It stops with the hour that reaches `most`.
    QList<slurm::Run> runs(const QString& cluster, const Span& span, qint64 most) const;
    // The earliest first, with one hour in memory at a time.
    void forEachRun(const QString& cluster, const Span& span,
                    const std::function<void(slurm::Run&)>& visit) const;

    // Forgets the oldest hours, until the rest fit.
    void trim(const QString& cluster, qint64 bytes = mostBytes) const;
    // No process trims while this is open, so a period of any size can be read whole.
    static Descriptor postponeTrimming();

private:
    void addToHour(const QString& cluster, qint64 hour, const QList<slurm::Run>& runs) const;

    Database m_database;
};

inline qint64 startOfHour(qint64 time)
{
    return time - time % EndedJobs::secondsPerHour;
}

} // namespace hpcdeck::store
