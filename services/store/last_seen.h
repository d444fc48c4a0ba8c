#pragma once

#include "services/core/finding.h"
#include "services/slurm/snapshot.h"
#include "services/store/database.h"

#include <QJsonObject>

namespace hpcdeck::store {

// What the last look at a cluster found.
struct Health {
    QDateTime time;
    Severity worst = Severity::Ok;
    qsizetype problems = 0;
    QString message; // Of the most urgent problem.

    // The findings come with the most urgent first.
    static Health of(const QList<Finding>& findings);
};

// The controller's counters at one time, from which a later look tells how fast they grow.
struct Counts {
    qint64 time = 0;
    qint64 accountingQueue = 0;
    QJsonObject requests; // By user.

    void fields(auto& field)
    {
        field("time", time);
        field("accounting_queue", accountingQueue);
        field("requests", requests);
    }
};

// Each cluster as it was last seen, by a console or by `health`, for showing before it can be asked.
class LastSeen {
public:
    explicit LastSeen(Database database) : m_database(std::move(database)) {}

    void setHealth(const QString& cluster, const Health& health) const;
    // By cluster.
    QHash<QString, Health> healths() const;

    void setNodes(const QString& cluster, const slurm::Snapshot& snapshot) const;
    // A snapshot that has only the nodes, with the time at which they were seen. Null where there is none.
    slurm::SharedSnapshot nodes(const QString& cluster) const;

    void setCounts(const QString& cluster, const Counts& counts) const;
    Counts counts(const QString& cluster) const;

private:
    Database m_database;
};

} // namespace hpcdeck::store
