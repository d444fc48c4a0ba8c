#include "services/credentials/owners.h"

#include "services/credentials/people.h"
#include "services/deploy/operation.h"
#include "services/deploy/secret_inputs.h"

namespace hpcdeck::credentials {

Owners::Owners(const vault::VaultSettings& vault, const QList<Cluster>& clusters)
{
    for (const Cluster& cluster : clusters) {
        if (!cluster.vault.isSameVault(vault)) {
            continue;
        }
        QStringList paths = loginEntriesOf(cluster);
        if (cluster.isDeployed()) {
            paths << deploy::passphraseRef(cluster.deployment) << deploy::outputsRefOf(cluster.deployment.id);
            m_byId[cluster.deployment.id] = cluster.name;
        }
        for (const QString& path : std::as_const(paths)) {
            // A cluster may also be attached by the entry of one that is deployed.
            if (cluster.isDeployed() || !m_byPath.contains(path)) {
                m_byPath[path] = cluster.name;
            }
        }
    }
}

QString Owners::of(const QString& path) const
{
    for (const QString& part : path.split('/')) {
        const bool isOwnFolder = path.endsWith('/' + part + '/');
        const bool isInOwnFolder =
            path.startsWith(deploy::inputsFolderOf(part)) || path.startsWith(deploy::loginsFolderOf(part));
        if (m_byId.contains(part) && (isOwnFolder || isInOwnFolder)) {
            return m_byId[part];
        }
    }
    return m_byPath.value(path);
}

} // namespace hpcdeck::credentials
