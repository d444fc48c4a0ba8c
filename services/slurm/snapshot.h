#pragma once

#include <QDateTime>
#include <QHash>
#include <QStringList>

#include <memory>
#include <optional>

#include "services/core/error.h"
#include "services/slurm/query.h"

namespace hpcdeck::slurm {

// What a node's state and flags come to for an operator, from fine to bad.
enum class Condition {
    Idle,
    Mixed,
    Allocated,
    PoweredDown,
    PoweringUp,
    Reserved,
    Maintenance,
    Rebooting,
    Draining,
    Drained,
    Down
};
QString nameOf(Condition condition);

struct Node {
    QString name;
    QString state; // Slurm's base state, in its upper case.
    QStringList flags;
    Condition condition = Condition::Idle;
    QStringList partitions;
    int cpus = 0; // That jobs can have.
    int cpusAllocated = 0;
    std::optional<double> load;
    std::optional<qint64> memoryMb;
    std::optional<qint64> memoryAllocatedMb;
    std::optional<qint64> memoryFreeMb;
    std::optional<int> gpus;
    std::optional<int> gpusAllocated;
    QString features;
    QString version;
    QString reason;
    QString reasonBy;
    QDateTime reasonAt;
    QString comment;
    QByteArrayView slurmdStarted; // As Slurm writes a time, which sorts as text does.
    QByteArrayView record;        // All its fields as Slurm wrote them, inside the snapshot's text.

    bool has(const char* flag) const { return flags.contains(QLatin1String(flag)); }
    bool isBad() const { return condition >= Condition::Draining; }
    // It runs jobs, or would on demand.
    bool isInService() const
    {
        return condition <= Condition::PoweredDown || condition == Condition::Reserved;
    }
    QString fullState() const { return (QStringList(state) + flags).join('+'); }
    // Its slurmd has reported to the controller and is heard from.
    bool isRegistered() const;
    // Power saving has it off, or on its way off or on.
    bool isAsleep() const { return has("POWERED_DOWN") || has("POWERING_DOWN") || has("POWERING_UP"); }
    // That of the hpc module, whose nodes have the feature group_NAME. Empty for any other.
    QString group() const;
};

struct Partition {
    QString name;
    QString state;
    bool isDefault = false;
    bool hidden = false;
    int nodes = 0;
    int cpus = 0;
    QString nodeList;
    QString maxTime;
    QString defaultTime;
    int minNodes = 0;
    std::optional<int> maxNodes;
    QByteArrayView record;

    // Summed over its nodes and jobs.
    qint64 cpusAllocated = 0;
    qint64 gpus = 0;
    qint64 gpusAllocated = 0;
    int nodesOutOfService = 0;
    QString cloudRefusal; // A sentence, where its cloud or its budget keeps nodes off.
    QDateTime lastJoined; // When a slurmd of it last started.
    qint64 pendingJobs = 0;
    qint64 pendingCpus = 0;
};

struct Job {
    QString id;
    QString name;
    QString user;
    QString account;
    QString state;
    QString partition;
    QString reason;
    QString nodeList;
    QString dependency;
    QString elapsed;
    QString timeLimit;
    int nodes = 0;
    int cpus = 0;
    // Over all its nodes. For a pending job, what it asks for.
    int gpus = 0;
    std::optional<qint64> memoryMb;
    qint64 priority = 0;
    qint64 tasks = 1; // More for a pending array.
    QDateTime submitted;
    QDateTime start; // For a pending job, the scheduler's estimate.
    QDateTime end;

    bool isPending() const { return state == u"PENDING"; }
    QStringList nodeNames() const;
};

struct Reservation {
    QString name;
    QString state;
    QDateTime start;
    QDateTime end;
    QString nodeList;
    int nodes = 0;
    QString users;
    QString accounts;
    QString flags;
    QByteArrayView record;
};

struct Usage {
    QDateTime time;
    qint64 cpus = 0;
    qint64 cpusAllocated = 0;
    qint64 gpus = 0;
    qint64 gpusAllocated = 0;
    qint64 running = 0;
    qint64 pending = 0;
};

// What one query gave.
struct QueryResult {
    QByteArray text; // The rows may point into it.
    std::any rows;
    QDateTime time;
    QString denial;               // What Slurm said, where PrivateData hides all its rows.
    std::optional<Error> failure; // Of a query that is not essential.
};

using Results = QHash<const Query*, QueryResult>;

// A cluster at one moment. It never changes once it is shared.
struct Snapshot {
    QList<Node> nodes; // By name, as people count.
    QList<Partition> partitions;
    QList<Job> jobs;
    QList<Reservation> reservations;
    QDateTime clusterTime;
    Usage usage;
    Results results;

    // None where it was not asked, is hidden or has failed.
    template <typename Row>
    QList<Row> rows(const QueryOf<Row>& query) const
    {
        const std::any parsed = results.value(&query).rows;
        return parsed.has_value() ? std::any_cast<QList<Row>>(parsed) : QList<Row>();
    }

    // Why a query that was asked has no rows to give.
    std::optional<Error> failureOf(const Query& query) const;
    // Whether PrivateData leaves this account only its own rows.
    bool isPartial(const Query& query) const;
    const Node* node(const QString& name) const;
    const Partition* partition(const QString& name) const;
    QStringList partitionNames() const;
    // Takes the essential rows from the results, and sums up the partitions and the whole.
    void tally();
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

} // namespace hpcdeck::slurm
