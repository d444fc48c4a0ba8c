#pragma once

#include "services/store/cluster.h"
#include "services/store/database.h"

namespace hpcdeck::store {

// The clusters and settings that hpcdeck remembers. No secret is ever among them.
class Store {
public:
    explicit Store(Database database) : m_database(std::move(database)) {}

    QList<Cluster> clusters() const;
    std::optional<Cluster> find(const QString& name) const;
    // Throws where there is none.
    Cluster cluster(const QString& name) const;

    // Throws unless `name` is well formed and free.
    void requireFreeName(const QString& name) const;
    // Throws where a different deployment already owns the cluster's id or Vault entries.
    void requireFreeEntries(const Cluster& cluster) const;
    // Checks both again, as one step with the insertion.
    void add(const Cluster& cluster) const;
    // Edits the stored record in one step, so that a long operation never overwrites what changed meanwhile.
    Cluster update(const QString& name, const std::function<void(Cluster&)>& edit) const;
    void remove(const QString& name) const;
    // The same for one that was destroyed. Its facts and its ended jobs stay, for reports.
    void retire(const QString& name) const;

    // Undefined where it is not set; setting it to that removes it.
    QJsonValue setting(const QString& name) const;
    void setSetting(const QString& name, const QJsonValue& value) const;

private:
    Database m_database;
};

// Throws unless `name` can name a cluster, an account or a module. `what` is that word.
void requireSoundName(const QString& name, const QString& what);

} // namespace hpcdeck::store
