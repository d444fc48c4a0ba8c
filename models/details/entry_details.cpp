#include "models/details/entry_details.h"

#include "services/core/text.h"
#include "services/credentials/people.h"

#include <QUuid>

namespace hpcdeck::details {

Owners::Owners(const QList<Cluster>& clusters)
{
    for (const Cluster& cluster : clusters) {
        for (const QString& mark :
             credentials::loginEntriesOf(cluster) + QStringList(cluster.deployment.id)) {
            m_names[mark] = cluster.name;
        }
    }
    m_names.remove({});
}

QString Owners::of(const QString& path) const
{
    for (const QString& mark : path.split('/') + QStringList(path)) {
        if (m_names.contains(mark)) {
            return m_names[mark];
        }
    }
    return {};
}

QString Owners::labelOf(const QString& part) const
{
    const QString id = part.section('/', 0, 0);
    if (QUuid::fromString(id).isNull()) {
        return part;
    }
    return m_names.value(id, "No cluster here") + "  (" + part + ')';
}

QList<DetailSection> detailsOf(const vault::VaultEntry& entry, const QString& owner)
{
    DetailSection about{"Entry",
                        {{"Keys", entry.keys.join(", ")},
                         {"Cluster", owner},
                         {"Created", localTime(entry.created)},
                         {"Updated", localTime(entry.updated)},
                         {"Note", entry.note()}}};
    about.fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
    if (!owner.isEmpty()) {
        about.links["Cluster"] = {.title = "Open " + owner, .cluster = owner, .view = "credentials"};
    }
    DetailSection versions{"Versions"};
    for (const vault::VaultVersion& version : entry.versions) {
        versions.fields.emplace_back(QString::number(version.number),
                                     localTime(version.created) + ", " + version.state);
    }
    DetailSection facts{"Metadata"};
    for (auto it = entry.facts.begin(); it != entry.facts.end(); ++it) {
        facts.fields.emplace_back(it.key(), it.value().toString());
    }
    QList<DetailSection> sections{about, versions, facts};
    sections.removeIf([](const DetailSection& section) { return section.fields.isEmpty(); });
    return sections;
}

} // namespace hpcdeck::details
