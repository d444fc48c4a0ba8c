#include "models/details/entry_details.h"

#include "services/core/text.h"

#include <QUuid>

namespace hpcdeck::details {

credentials::Owners ownersIn(Services& services)
{
    return {services.vault().settings(), services.store.clusters()};
}

QString labelOf(const QString& part, const QString& owner)
{
    if (QUuid::fromString(part.section('/', 0, 0)).isNull()) {
        return part;
    }
    return (owner.isEmpty() ? "No cluster here" : owner) + "  (" + part + ')';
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
