#include "models/details/credential_details.h"

#include "services/core/record.h"
#include "services/core/text.h"

namespace hpcdeck::details {
namespace {

QString ageOf(const cluster::Credential& credential, int version, const Cluster& cluster)
{
    const QDateTime due = credential.due(cluster);
    return QString("Version %1, made %2").arg(version).arg(relativeTime(credential.made(cluster))) +
           (due.isValid() ? "; renewal due " + relativeTime(due) : QString());
}

} // namespace

QString labelOf(const cluster::Credential& credential)
{
    return capitalised(credential.title.section(' ', 1));
}

tables::Cell standingOf(const cluster::Credential& credential, const Cluster& cluster)
{
    const int version = cluster.deployment.keyVersions[credential.version].toInt(1);
    return tables::Cell::state(ageOf(credential, version, cluster),
                               credential.isDue(cluster) ? tables::Tone::Warning : tables::Tone::Good);
}

QString glanceAt(const vault::VaultEntry& entry, const Cluster& cluster)
{
    // An entry is also written when something else in it changes.
    QString age = QString("Version %1, written %2").arg(entry.version).arg(relativeTime(entry.updated));
    if (entry.path == cluster.adminRef) {
        age = standingOf(cluster::credentialCalled("admin-key"), cluster).text;
    } else if (entry.path == cluster.credentialsRef &&
               entry.fact("credentials_version") == cluster.renewedMarker) {
        age = ageOf(cluster::credentialCalled("password"), cluster::passwordVersion(entry), cluster);
    } else if (entry.path == cluster.credentialsRef && cluster.renewalDue().isValid()) {
        age += "; renewal due " + relativeTime(cluster.renewalDue());
    }
    return entry.note().isEmpty() ? age + ". Keys: " + entry.keys.join(", ") + '.' : entry.note();
}

QString stampOfCredentials(const Cluster& cluster)
{
    return compactJson(QJsonArray{toJson(cluster.renewed), cluster.keysRenewed,
                                  cluster.deployment.keyVersions, cluster.deployment.users});
}

} // namespace hpcdeck::details
