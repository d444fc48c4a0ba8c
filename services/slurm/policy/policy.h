#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// An association's name is ACCOUNT, ACCOUNT/USER or ACCOUNT/USER/PARTITION.
inline QString accountOf(const QString& association)
{
    return association.section('/', 0, 0);
}
inline QString userOf(const QString& association)
{
    return association.section('/', 1, 1);
}
inline QString partitionOf(const QString& association)
{
    return association.section('/', 2);
}
QString associationName(const QString& account, const QString& user, const QString& partition = {});

// The accounts, associations and QOS of one cluster, as its accounting database has them.
struct Policy {
    struct QueuedJob {
        QString qos;
        QString user;
        bool isPending = false;
    };

    QString cluster;
    bool hasAccounting = false;
    bool sharesDatabase = false;     // With other clusters.
    QHash<QString, QString> options; // Of slurm.conf, about accounting and priorities.
    // Each state has the field "exists", and those of keys.h that are set on that very thing.
    States associations;
    States qos;
    QHash<QString, QueuedJob> jobs; // By id.

    // The association itself, the account above it, and so on up to the root.
    QStringList chainOf(const QString& association) const;
    // The first of that chain that has the field; empty where none has.
    QString sourceOf(const QString& association, const QString& field) const;
    // Those that its jobs may use, with what it inherits.
    QStringList qosOf(const QString& association) const;
    QStringList accounts() const;
    // Sorted.
    QStringList associationsOfUser(const QString& user) const;
    // Empty for a user who has no association.
    QString defaultAssociationOf(const QString& user) const;
};

namespace queries {
// It has one row.
const QueryOf<Policy>& policy();
} // namespace queries

// Null where it was not asked. Throws where it has failed, or the cluster keeps no accounting.
std::optional<Policy> policyIn(const Snapshot& snapshot);
Policy readPolicy(Slurm& slurm);

} // namespace hpcdeck::slurm
