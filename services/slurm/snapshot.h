#pragma once

#include <QDateTime>
#include <QMap>
#include <QStringList>

#include <memory>
#include <optional>

namespace hpcdeck {

// What a node's state and flags come to for an operator, from fine to bad.
enum class Condition { Idle, Mixed, Allocated, PoweredDown, Reserved, Rebooting, Draining, Drained, Down };
QString nameOf(Condition condition);

struct Node {
    QString name;
    QString state; // Slurm's base state, in its upper case.
    QStringList flags;
    Condition condition = Condition::Idle;
    QStringList partitions;
    int cpus = 0;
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
    QByteArrayView record; // All its fields as Slurm wrote them, inside the snapshot's text.

    bool has(const char* flag) const { return flags.contains(QLatin1String(flag)); }
    bool isBad() const { return condition >= Condition::Draining; }
    QString fullState() const { return (QStringList(state) + flags).join('+'); }
    // Its slurmd has reported to the controller and is heard from.
    bool isRegistered() const;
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
    std::optional<int> maxNodes;
    QByteArrayView record;

    // Summed over its nodes and jobs.
    qint64 cpusAllocated = 0;
    qint64 gpus = 0;
    qint64 gpusAllocated = 0;
    int badNodes = 0;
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

// A cluster at one moment. It never changes once it is shared.
struct Snapshot {
    QList<Node> nodes; // By name, as people count.
    QList<Partition> partitions;
    QList<Job> jobs;
    QList<Reservation> reservations;
    QMap<QString, QString> denied; // What Slurm said of each section that this account may not see.
    QDateTime clusterTime;
    Usage usage;
    QByteArray text;

    const Node* node(const QString& name) const;
    const Partition* partition(const QString& name) const;
    // Sorts the nodes, and sums up the partitions and the whole.
    void tally();
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

} // namespace hpcdeck
