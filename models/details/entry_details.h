#pragma once

#include "models/details/section.h"
#include "services/store/cluster.h"
#include "services/vault/vault.h"

namespace hpcdeck::details {

// Tells whose a path in Vault is, as a deployment's id says nothing to an operator.
class Owners {
public:
    explicit Owners(const QList<Cluster>& clusters = {});

    // The cluster's name; empty where it is no cluster's here.
    QString of(const QString& path) const;
    // One part of a path, with the cluster's name before it where it is a deployment's id.
    QString labelOf(const QString& part) const;

private:
    QHash<QString, QString> m_names; // By ids and by references.
};

QList<DetailSection> detailsOf(const vault::VaultEntry& entry, const QString& owner);

} // namespace hpcdeck::details
