#include "services/store/store.h"

#include "services/core/error.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/store/cluster_facts.h"
#include "services/store/places.h"

#include <QRegularExpression>

namespace hpcdeck::store {
namespace {

// From a row of its name and its record.
Cluster clusterOf(const Database& database, const Database::Row& row)
{
    Cluster cluster;
    const QJsonValue record = database.json(row[1], "the cluster " + row[0].toString());
    fromJson(record, cluster);
    // Earlier releases stored the nodes' names alone.
    if (const QJsonValue old = record["deployment"]; old["compute_nodes"].isArray()) {
        cluster.deployment.spec =
            specWithOneGroup(old["head"].toString(), old["compute_nodes"].toVariant().toStringList());
    }
    return withAbsolutePaths(cluster);
}

QString recordOf(const Cluster& cluster)
{
    return compactJson(toJson(withRelativePaths(cluster)));
}

} // namespace

void requireSoundName(const QString& name, const QString& what)
{
    static const QRegularExpression sound(R"(\A[A-Za-z0-9][A-Za-z0-9_-]{0,39}\z)");
    const QString advice =
        "Use up to 40 letters, digits, hyphens or underscores, starting with a letter or digit.";
    if (name.isEmpty()) {
        throw Error::input("The " + what + " needs a name.", {}, advice, "name");
    }
    if (!sound.match(name).hasMatch()) {
        throw Error::input('"' + name.left(60) + "\" is not a valid " + what + " name.", {}, advice, "name");
    }
}

QList<Cluster> Store::clusters() const
{
    QList<Cluster> clusters;
    for (const Database::Row& row : m_database.query("SELECT name, record FROM clusters")) {
        clusters << clusterOf(m_database, row);
    }
    std::sort(clusters.begin(), clusters.end(),
              [](const Cluster& a, const Cluster& b) { return compareNaturally(a.name, b.name) < 0; });
    return clusters;
}

std::optional<Cluster> Store::find(const QString& name) const
{
    const auto rows = m_database.query("SELECT name, record FROM clusters WHERE name = ?", {name});
    return rows.isEmpty() ? std::nullopt : std::optional(clusterOf(m_database, rows.first()));
}

Cluster Store::cluster(const QString& name) const
{
    if (auto found = find(name)) {
        return *found;
    }
    QStringList names;
    for (const Cluster& other : clusters()) {
        names << other.name;
    }
    throw Error::input("There is no cluster named \"" + name + "\".", {},
                       didYouMean(name, names) + "`hpcdeck list` shows them all.");
}

void Store::requireFreeName(const QString& name) const
{
    requireSoundName(name, "cluster");
    if (find(name)) {
        throw Error::input("A cluster named " + name + " already exists.", {}, "Choose another name.",
                           "name");
    }
}

void Store::requireFreeEntries(const Cluster& cluster) const
{
    if (!cluster.isDeployed() || cluster.adminRef.isEmpty()) {
        return;
    }
    for (const Cluster& other : clusters()) {
        if (other.name == cluster.name || !other.isDeployed()) {
            continue;
        }
        if (!cluster.deployment.resourceId.isEmpty() &&
            other.deployment.resourceId == cluster.deployment.resourceId) {
            throw Error::input("The deployment id " + cluster.deployment.resourceId +
                                   " belongs to the cluster " + other.name + '.',
                               {}, "Write deployment_id = \"{UUID}\" in the script.", "deployment_id");
        }
        if (other.adminRef == cluster.adminRef && other.vault.isSameVault(cluster.vault)) {
            throw Error::input("The Vault path " + cluster.adminRef + " belongs to the cluster " +
                                   other.name + '.',
                               "Both have the same provider, account and requester.",
                               "Choose another requester id.", "requester_unique_id");
        }
    }
}

void Store::add(const Cluster& cluster) const
{
    m_database.transaction([&] {
        requireFreeName(cluster.name);
        requireFreeEntries(cluster);
        m_database.query("INSERT INTO clusters VALUES (?, ?)", {cluster.name, recordOf(cluster)});
    });
}

Cluster Store::update(const QString& name, const std::function<void(Cluster&)>& edit) const
{
    Cluster edited;
    m_database.transaction([&] {
        edited = cluster(name);
        edit(edited);
        m_database.query("UPDATE clusters SET record = ? WHERE name = ?", {recordOf(edited), name});
    });
    return edited;
}

void Store::remove(const QString& name) const
{
    m_database.transaction([&] {
        m_database.query("DELETE FROM clusters WHERE name = ?", {name});
        setSetting(settingWithFacts(name), QJsonValue::Undefined);
        for (const QString table :
             {"usage", "node_states", "node_changes", "last_health", "last_nodes", "disks", "alerted",
              "overwritten", "ended_jobs", "job_sources", "last_counts"}) {
            m_database.query("DELETE FROM " + table + " WHERE cluster = ?", {name});
        }
    });
}

QJsonValue Store::setting(const QString& name) const
{
    const auto rows = m_database.query("SELECT value FROM settings WHERE name = ?", {name});
    return rows.isEmpty() ? QJsonValue::Undefined
                          : m_database.json(rows.first().first(), "the setting " + name);
}

void Store::setSetting(const QString& name, const QJsonValue& value) const
{
    if (value.isUndefined()) {
        m_database.query("DELETE FROM settings WHERE name = ?", {name});
    } else {
        m_database.query("REPLACE INTO settings VALUES (?, ?)", {name, compactJson(value)});
    }
}

} // namespace hpcdeck::store
