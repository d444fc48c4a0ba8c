#pragma once

#include "services/slurm/query.h"

#include <QHash>

#include <optional>

namespace hpcdeck::slurm::queries {

// An account, or one user in it, in the order of their tree.
struct Share {
    QString account;
    QString user;
    QString partition; // Where the user's share is for that alone.
    QString parent;    // The account above it.
    int depth = 0;
    QString shares;                 // A number, or "parent".
    std::optional<double> entitled; // Among its siblings, or under the classic algorithm of the whole.
    qint64 usedSeconds = 0;         // Of billed CPUs, which decay.
    std::optional<double> used;     // To set against `entitled`.
    std::optional<double> fairShare;
};

// None without accounting.
const QueryOf<Share>& shares();
// The same without other people's rows, for the tree of accounts alone.
const QueryOf<Share>& accounts();

// By account.
using Parents = QHash<QString, QString>;
Parents parentsIn(const QList<Share>& shares);
// An account, its parent, and so on up to the root.
QStringList withAccountsAbove(const QString& account, const Parents& parents);

} // namespace hpcdeck::slurm::queries
