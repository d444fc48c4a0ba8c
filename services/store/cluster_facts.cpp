#include "services/store/cluster_facts.h"

#include "services/core/record.h"
#include "services/store/store.h"

namespace hpcdeck::store {

std::optional<ClusterFacts> keptFacts(const Store& store, const QString& cluster)
{
    ClusterFacts facts;
    fromJson(store.setting(settingWithFacts(cluster)), facts);
    return facts.name.isEmpty() ? std::nullopt : std::optional(facts);
}

void keepFacts(const Store& store, const ClusterFacts& facts)
{
    store.setSetting(settingWithFacts(facts.name), toJson(facts));
}

QList<ClusterFacts> formerClusters(const Store& store)
{
    QList<ClusterFacts> all;
    fromJson(store.setting("former_clusters"), all);
    return all;
}

void Store::retire(const QString& name) const
{
    m_database.transaction([&] {
        if (std::optional<ClusterFacts> facts = keptFacts(*this, name)) {
            facts->life.until = QDateTime::currentSecsSinceEpoch();
            setSetting("former_clusters", toJson(formerClusters(*this) << *facts));
            for (const QString table : {"ended_jobs", "job_sources"}) {
                m_database.query("UPDATE OR REPLACE " + table + " SET cluster = ? WHERE cluster = ?",
                                 {facts->key(), name});
            }
        }
        remove(name);
    });
}

} // namespace hpcdeck::store
