#include "services/cluster/login.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/paths.h"

#include <QDir>

namespace hpcdeck::cluster {
namespace {

vault::SecretValues readEntry(const Cluster& cluster, const QString& reference, const QStringList& keys,
                              Services& services, QJsonObject& facts)
{
    std::optional<vault::SecretValues> values = services.vault(cluster).read(reference, &facts);
    QString advice = "Ask whoever deployed the cluster.";
    if (can(cluster, Ability::Renew)) {
        advice = "`hpcdeck rotate " + cluster.name + "` publishes it again.";
    }
    if (!values) {
        throw Error("The entry " + reference + " is missing from " + cluster.vault.title() + '.', {}, advice);
    }
    for (const QString& key : keys) {
        if (!values->contains(key)) {
            throw Error("The entry " + reference + " has no key \"" + key + "\".", {}, advice);
        }
    }
    return std::move(*values);
}

void requireReachable(const Cluster& cluster)
{
    if (!can(cluster, Ability::LogIn)) {
        throw Error::input(cluster.name + " has no Slurm.",
                           "Its catalog entry does not say how to log in over SSH.",
                           can(cluster, Ability::ListComponents)
                               ? "`hpcdeck components " + cluster.name + "` shows what runs."
                               : "`hpcdeck show " + cluster.name + "` has its resources and outputs.");
    }
    requireNotStopped(cluster);
    const Status status = statusOf(cluster);
    if (!cluster.access.host.isEmpty() && status != Status::Stopped) {
        return;
    }
    const QString what = cluster.name + " cannot be reached.";
    const QList<Finding> known = standingFindings(cluster, status);
    if (known.isEmpty()) {
        throw Error(what, "It has no head node yet.", "Wait until it is ready.");
    }
    throw Error(what, known.first().message + '.', known.first().advice);
}

ssh::Route operatorsRoute(const Cluster& cluster)
{
    const store::Access& access = cluster.access;
    if (access.isThisMachine) {
        return {{.host = access.host, .user = paths::user().name, .isThisMachine = true}};
    }
    const store::Preferences& own = cluster.preferences;
    const QString user = own.sshUser.isEmpty() ? access.user : own.sshUser;
    const QString identity = own.sshIdentityFile.isEmpty() ? access.identityFile : own.sshIdentityFile;
    ssh::Route route = ssh::resolveRoute({access.host, user, access.port, identity, access.sshConfig});
    route.last().pinnedKey = access.headKey;
    if (own.sshClient == u"openssh") {
        route.last().openSsh.neededFor = "the setting ssh_client";
    }
    return route;
}

} // namespace

ssh::Endpoint headOf(const Cluster& cluster)
{
    ssh::Endpoint head{.host = cluster.access.host,
                       .port = cluster.access.port,
                       .user = cluster.access.user,
                       .pinnedKey = cluster.access.headKey};
    if (head.pinnedKey.isEmpty()) {
        head.knownHostsFiles = {QDir::homePath() + "/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts"};
    }
    return head;
}

ssh::Route routeTo(const Cluster& cluster, Role role, Services& services)
{
    requireReachable(cluster);
    if (cluster.credentialsRef.isEmpty()) {
        return operatorsRoute(cluster);
    }
    if (role == Role::Admin && !can(cluster, Ability::LogInAsAdmin)) {
        throw Error::input(cluster.name + " has no admin key.", "It is attached with only the user's entry.",
                           "Log in as that user.");
    }

    ssh::Endpoint head = headOf(cluster);
    vault::SecretValues values;
    QJsonObject facts;
    if (role == Role::Admin) {
        values = readEntry(cluster, cluster.adminRef, {"username", "ssh_private_key"}, services, facts);
        head.privateKey = std::make_shared<Secret>(std::move(values["ssh_private_key"]));
    } else {
        values = readEntry(cluster, cluster.credentialsRef, {"username", "password"}, services, facts);
        head.password = std::make_shared<Secret>(std::move(values["password"]));
    }
    head.user = QString::fromUtf8(values["username"].reveal());
    // Whoever renews the host keys publishes them there, each before the head shows it.
    head.pinnedKey = facts.value("host_key").toString(head.pinnedKey);
    head.otherPinnedKey = facts.value("next_host_key").toString();
    return {head};
}

ssh::Endpoint nodeBehind(const ssh::Endpoint& head, const Cluster& cluster, const QString& node)
{
    return {.host = node,
            .user = head.user,
            .connectSeconds = 8,
            .privateKey = head.privateKey,
            .pinnedKey = cluster.access.nodeKey,
            .otherPinnedKey = cluster.access.nextNodeKey};
}

slurm::Site siteOf(const Cluster& cluster)
{
    const store::Preferences& own = cluster.preferences;
    return {own.slurmBin, own.slurmCluster, std::chrono::seconds(own.timeoutSeconds)};
}

QString connectionTerms(const Cluster& cluster)
{
    const store::Access& access = cluster.access;
    const store::Preferences& own = cluster.preferences;
    return QStringList{access.host,
                       QString::number(access.port),
                       access.headKey,
                       own.slurmBin,
                       QString::number(own.timeoutSeconds),
                       own.sshUser,
                       own.sshIdentityFile,
                       own.sshClient,
                       own.slurmCluster}
        .join('\n');
}

void keepHostKeys(const Cluster& cluster, const ssh::Keyring& keyring, Services& services)
{
    if (keyring.hostKeys() != cluster.access.hostKeys && services.store.find(cluster.name)) {
        services.store.update(cluster.name,
                              [&](Cluster& stored) { stored.access.hostKeys = keyring.hostKeys(); });
    }
}

slurm::Slurm connectTo(const Cluster& cluster, Services& services, Progress& progress, ssh::Keyring& keyring)
{
    const ssh::Route route =
        routeTo(cluster, cluster.adminRef.isEmpty() ? Role::Consumer : Role::Admin, services);
    auto connection = std::make_unique<ssh::Connection>(route, keyring, progress);
    keepHostKeys(cluster, keyring, services);
    return {std::move(connection), siteOf(cluster)};
}

slurm::Slurm connectTo(const Cluster& cluster, Services& services, Progress& progress)
{
    ssh::Keyring keyring(cluster.access.hostKeys);
    return connectTo(cluster, services, progress, keyring);
}

slurm::Slurm& LateLogin::slurm(Progress& progress)
{
    if (m_failure) {
        m_failure->raise();
    }
    try {
        return m_slurm ? *m_slurm : m_slurm.emplace(connectTo(m_cluster, m_services, progress));
    } catch (const Error& error) {
        m_failure = error;
        throw;
    }
}

bool logsIn(const ssh::Endpoint& head, const Cluster& cluster, Progress& progress)
{
    ssh::Keyring keyring(cluster.access.hostKeys);
    try {
        ssh::Connection connection({head}, keyring, progress);
        // The server has noted the login by the time that it opens a session.
        connection.transport().start("true", progress);
        return true;
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Denied) {
            throw;
        }
        return false;
    }
}

} // namespace hpcdeck::cluster
