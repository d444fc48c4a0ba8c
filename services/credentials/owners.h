#pragma once

#include "services/store/cluster.h"

#include <QHash>

namespace hpcdeck::credentials {

// Tells which cluster a path in one Vault belongs to. The same path in another Vault is another's.
class Owners {
public:
    Owners() = default;
    Owners(const vault::VaultSettings& vault, const QList<Cluster>& clusters);

    // The cluster's name, or nothing. A folder is a cluster's where it is named after its deployment's id.
    QString of(const QString& path) const;

private:
    QHash<QString, QString> m_byPath;
    QHash<QString, QString> m_byId;
};

} // namespace hpcdeck::credentials
