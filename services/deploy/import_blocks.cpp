#include "services/deploy/import_blocks.h"

#include <QFile>
#include <QJsonArray>

namespace hpcdeck::deploy {
namespace {

constexpr auto importFile = "hpcdeck_import.tf.json";
constexpr auto providerFile = "hpcdeck_import_override.tf.json";

} // namespace

ImportBlocks::ImportBlocks(DeploymentFolder folder, const QMap<QString, QString>& ids,
                           const QString& providerSource)
    : m_folder(std::move(folder))
{
    QJsonArray blocks;
    for (const auto& [address, id] : ids.asKeyValueRange()) {
        blocks << QJsonObject{{"to", address}, {"id", id}};
    }
    m_folder.writeObject(importFile, {{"import", blocks}});
    if (!providerSource.isEmpty()) {
        // As an override, it merges with what a script names.
        const QJsonObject providers{
            {providerSource.section('/', -1), QJsonObject{{"source", providerSource}}}};
        m_folder.writeObject(providerFile, {{"terraform", QJsonObject{{"required_providers", providers}}}});
    }
}

void ImportBlocks::clear(const DeploymentFolder& folder)
{
    QFile::remove(folder.file(importFile));
    QFile::remove(folder.file(providerFile));
}

} // namespace hpcdeck::deploy
