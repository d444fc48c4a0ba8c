#include "services/workflows/login.h"

#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/status.h"

#include <QDir>

namespace hpcdeck {
namespace {

SecretValues readEntry(const Cluster& cluster, const QString& reference, const QStringList& keys, Services& with)
{
    std::optional<SecretValues> values = with.vault(cluster).read(reference);
    const QString advice =
        cluster.isDeployed() ? "`hpcdeck rotate " + cluster.name + "` publishes it again." : "Ask whoever deployed the cluster.";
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

} // namespace

Endpoint headOf(const Cluster& cluster)
{
    Endpoint head{
        .host = cluster.access.host, .port = cluster.access.port, .user = cluster.access.user, .pinnedKey = cluster.access.headKey};
    if (head.pinnedKey.isEmpty()) {
        head.knownHostsFiles = {QDir::homePath() + "/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts"};
    }
    return head;
}

Route routeTo(const Cluster& cluster, Role role, Services& with)
{
    const Access& access = cluster.access;
    if (cluster.isWithoutSlurm()) {
        throw Error::input(cluster.name + " has no Slurm.", "Its catalog entry names no way in by SSH.",
                           "`hpcdeck show " + cluster.name + "` has its resources and outputs.");
    }
    if (access.host.isEmpty() || statusOf(cluster) == Status::Stopped) {
        const QList<Finding> known = standingFindings(cluster, statusOf(cluster));
        throw Error(cluster.name + " cannot be reached.", known.isEmpty() ? "It has no head node yet." : known.first().message + '.',
                    known.isEmpty() ? "Wait until it is ready." : known.first().advice);
    }
    if (cluster.credentialsRef.isEmpty()) {
        const Preferences& own = cluster.preferences;
        Route route = resolveRoute({access.host, own.sshUser.isEmpty() ? access.user : own.sshUser, access.port,
                                    own.sshIdentityFile.isEmpty() ? access.identityFile : own.sshIdentityFile, access.sshConfig});
        route.last().pinnedKey = access.headKey;
        return route;
    }

    if (role == Role::Admin && cluster.adminRef.isEmpty()) {
        throw Error::input(cluster.name + " has no admin key.", "It is attached with the consumer's entry alone.",
                           "Log in as the consumer.");
    }
    const QString key = role == Role::Admin ? "ssh_private_key" : "password";
    SecretValues values = readEntry(cluster, role == Role::Admin ? cluster.adminRef : cluster.credentialsRef, {"username", key}, with);
    Endpoint head = headOf(cluster);
    head.user = QString::fromUtf8(values["username"].reveal());
    (role == Role::Admin ? head.privateKey : head.password) = std::make_shared<Secret>(std::move(values[key]));
    return {head};
}

Endpoint nodeBehind(const Endpoint& head, const Cluster& cluster, const QString& node)
{
    return {.host = node, .user = head.user, .connectSeconds = 8, .privateKey = head.privateKey, .pinnedKey = cluster.access.nodeKey};
}

void keepHostKeys(const Cluster& cluster, const Keyring& keyring, Services& with)
{
    if (keyring.hostKeys() != cluster.access.hostKeys && with.store.find(cluster.name)) {
        with.store.update(cluster.name, [&](Cluster& stored) { stored.access.hostKeys = keyring.hostKeys(); });
    }
}

Slurm connectTo(const Cluster& cluster, Services& with, Progress& progress, Keyring& keyring)
{
    const Route route = routeTo(cluster, cluster.adminRef.isEmpty() ? Role::Consumer : Role::Admin, with);
    auto connection = std::make_unique<Connection>(route, keyring, progress);
    keepHostKeys(cluster, keyring, with);
    return {std::move(connection), cluster.preferences.slurmBin, std::chrono::seconds(cluster.preferences.timeoutSeconds)};
}

Slurm connectTo(const Cluster& cluster, Services& with, Progress& progress)
{
    Keyring keyring(cluster.access.hostKeys);
    return connectTo(cluster, with, progress, keyring);
}

bool logsIn(const Endpoint& head, const Cluster& cluster, Progress& progress)
{
    Keyring keyring(cluster.access.hostKeys);
    try {
        const Connection connection({head}, keyring, progress);
        return true;
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Denied) {
            throw;
        }
        return false;
    }
}

int openShell(const ShellRequest& request, Services& with, Progress& progress)
{
    const Cluster cluster = with.store.cluster(request.cluster);
    const bool onNode = !request.node.isEmpty() && request.node != cluster.deployment.head;
    if (onNode && (expandHostList(request.node) != QStringList{request.node} || request.node.startsWith('-'))) {
        throw Error::input('"' + request.node + "\" is not one node.", {}, "Give a single node's name.");
    }
    const bool byAdminKey = onNode && !cluster.adminRef.isEmpty();
    Route route = routeTo(cluster, byAdminKey ? Role::Admin : request.role, with);
    QString command = request.command;
    if (byAdminKey) {
        route << nodeBehind(route.last(), cluster, request.node);
    } else if (onNode) {
        // Sites let a login host into their nodes in ways of their own.
        command = shellCommand(QStringList{"ssh", request.withTerminal ? "-t" : "-T", request.node} +
                               (command.isEmpty() ? QStringList() : QStringList(command)));
    }

    Keyring keyring(cluster.access.hostKeys);
    std::optional<Connection> connection;
    // The command is left out of the journal: it may hold a secret.
    with.journal.act(
        {.cluster = cluster.name, .operation = "ssh", .detail = route.last().user + '@' + (onNode ? request.node : route.last().host)},
        [&] { connection.emplace(route, keyring, progress); });
    keepHostKeys(cluster, keyring, with);
    return connection->interact(command, request.withTerminal);
}

} // namespace hpcdeck
