#include "services/workflows/attach.h"

#include "services/backup/standing.h"
#include "services/cluster/kind.h"
#include "services/core/paths.h"
#include "services/deploy/provision.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::workflows {
namespace {

QString existingFile(const QString& typed, const QString& field)
{
    const QString path = paths::expanded(typed);
    if (path.isEmpty() || (field == "ssh_config" && path == "none")) {
        return path;
    }
    if (!QFileInfo(path).isReadable()) {
        throw Error::input("Cannot read " + path + '.', {}, "Check the path and its permissions.", field);
    }
    return QFileInfo(path).absoluteFilePath();
}

void findByReference(const QString& reference, Cluster& cluster, vault::Vault& vault)
{
    cluster.vault = vault.settings();
    const QString path = reference.trimmed().split('/', Qt::SkipEmptyParts).join('/');
    if (path.endsWith("/admin")) {
        throw Error::input(path + " is the admin's entry.", "It does not say where the cluster is.",
                           "Give the user's entry beside it: the deployment's credentials_ref.", "vault_ref");
    }
    cluster.credentialsRef = path;
    deploy::learnAccess(cluster, vault);
    try {
        const QString admin = path.section('/', 0, -2) + "/admin";
        if (vault.read(admin).value_or(vault::SecretValues()).contains("ssh_private_key")) {
            cluster.adminRef = admin;
        }
    } catch (const Error& error) {
        // A consumer's token may read their own entry alone.
        if (error.kind() != Error::Kind::Refused) {
            throw;
        }
    }
    if (!cluster.adminRef.isEmpty() && cluster.preferences.actions == "direct") {
        cluster.preferences.actions = "sudo";
    }
}

// A job's id must mean here what it means in the operator's shell.
void followLoginsCluster(Cluster& cluster, slurm::Slurm& slurm)
{
    const QString& named = slurm.clustersOfLogin();
    if (!cluster.preferences.slurmCluster.isEmpty() || named.isEmpty()) {
        return;
    }
    if (!slurm::namesOneCluster(named)) {
        throw Error::input("This login sets SLURM_CLUSTERS=" + named + ", which is not one cluster.", {},
                           "Attach each by itself, with `hpcdeck attach --slurm-cluster NAME`.",
                           "slurm_cluster");
    }
    cluster.preferences.slurmCluster = named;
    slurm.setSite(cluster::siteOf(cluster));
}

} // namespace

slurm::Slurm attach(const AttachRequest& request, Services& services, Progress& progress,
                    ssh::Keyring& keyring)
{
    services.store.requireFreeName(request.name);
    static const QRegularExpression fingerprint(R"(\A(SHA256:[A-Za-z0-9+/]{43}=?)?\z)");
    if (!request.hostKey.trimmed().contains(fingerprint)) {
        throw Error::input('"' + request.hostKey.left(80) + "\" is not a fingerprint.", {},
                           "Write it as `ssh-keygen -l` does: SHA256:…", "host_key");
    }
    if (!slurm::namesOneCluster(request.preferences.slurmCluster)) {
        throw Error::input('"' + request.preferences.slurmCluster.left(80) + "\" is not one cluster.", {},
                           "Name one, as `sacctmgr show cluster` lists it.", "slurm_cluster");
    }
    if (!request.vaultRef.isEmpty() && !request.destination.isEmpty()) {
        throw Error::input("Both a host and a Vault reference are given.", {}, "Give one of them.", "host");
    }
    const QString waysIn =
        request.destination + request.vaultRef + request.identityFile + request.sshConfig + request.hostKey;
    if (request.isThisMachine && (!waysIn.isEmpty() || request.port > 0)) {
        throw Error::input("--local uses no SSH, so it takes no host, port or key.", {},
                           "Leave those out, or leave out --local.", "host");
    }

    Cluster cluster{.name = request.name,
                    .provider = "attached",
                    .created = QDateTime::currentDateTimeUtc(),
                    .preferences = request.preferences};
    if (request.isThisMachine) {
        cluster.access = {.host = "localhost", .isThisMachine = true};
    } else if (request.vaultRef.isEmpty()) {
        const ssh::Destination to = ssh::Destination::parse(request.destination);
        cluster.access = {to.host, to.user, request.port > 0 ? request.port : to.port,
                          existingFile(request.identityFile, "identity_file"),
                          existingFile(request.sshConfig, "ssh_config")};
    } else {
        findByReference(request.vaultRef, cluster, services.vault());
    }
    if (!request.hostKey.trimmed().isEmpty()) {
        cluster.access.headKey = request.hostKey.trimmed();
    }

    std::optional<slurm::Slurm> slurm;
    services.journal.act(
        {.cluster = request.name, .operation = "attach", .detail = request.destination + request.vaultRef},
        [&] {
            progress.step("Connecting to " + cluster.access.host);
            slurm.emplace(cluster::connectTo(cluster, services, progress, keyring));
            progress.step("Asking Slurm");
            // A controller that is down is a reason to attach, so only the commands must be there.
            slurm->perform({"scontrol", "--version"}, progress);
            followLoginsCluster(cluster, *slurm);
            cluster.access.hostKeys = keyring.hostKeys();
            if (cluster.access.headKey.startsWith("SHA256:")) {
                cluster.access.headKey =
                    cluster.access.hostKeys[slurm->connection().endpoint().knownAs()].toString();
            }
            services.store.add(cluster);
        });
    backup::refresh(services, progress);
    return std::move(slurm.value());
}

QString attachedNote(const Cluster& cluster)
{
    const QString& named = cluster.preferences.slurmCluster;
    return cluster.name + " is attached." +
           (named.isEmpty() ? QString() : " It is Slurm's cluster " + named + '.');
}

void detach(const QString& name, Services& services)
{
    const Cluster cluster = services.store.cluster(name);
    if (!cluster::can(cluster, cluster::Ability::Detach)) {
        throw Error::input(
            name + " was deployed by hpcdeck, and would be left running with nobody to manage it.", {},
            "`hpcdeck destroy " + name + "` removes it.");
    }
    services.journal.operate({.cluster = name, .operation = "detach"},
                             [&](const Lock&) { services.store.remove(name); });
    backup::refresh(services);
}

} // namespace hpcdeck::workflows
