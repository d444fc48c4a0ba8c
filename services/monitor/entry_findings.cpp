#include "services/monitor/entry_findings.h"

#include "services/catalog/traits.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/kubernetes/health.h"
#include "services/kubernetes/release.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/subjects.h"

namespace hpcdeck::monitor {
namespace {

QList<Finding> findingsOnRelease(const Cluster& cluster, const kubernetes::Kubectl& kubectl)
{
    const QString release = deploy::releaseOf(cluster);
    const QString status = kubernetes::statusOfRelease(release, kubectl);
    const QString recover = "`hpcdeck recover " + cluster.name + '`';
    if (status == "deployed" || (status.isEmpty() && cluster.pending)) {
        return {};
    }
    if (status.isEmpty()) {
        return {{Severity::Critical, release, "The release is missing", recover + " installs it again.",
                 "The namespace " + kubectl.inNamespace() + " has no such release.", "release-missing"}};
    }
    return {{Severity::Critical, release, "The release is stuck",
             "Unless someone is running Helm on it, " + recover + " mends it.",
             "Helm has it as " + status + '.', "release-stuck"}};
}

QStringList servicesWithLogin(const Cluster& cluster)
{
    const QJsonValue login = deploy::traitOf(cluster, "kubernetes")["login"];
    const QJsonObject inputs = deploy::placeholdersOf(cluster);
    const bool hasLogin =
        std::ranges::any_of(login["inputs"].toVariant().toStringList(),
                            [&](const QString& input) { return catalog::isSet(input, inputs); });
    return hasLogin ? login["services"].toVariant().toStringList() : QStringList();
}

} // namespace

bool isDueToSetUp(const Error& error, const Cluster& cluster)
{
    return cluster.isSettingUp() && (!error.isFinal() || error.topic() == Error::Topic::NoSlurm);
}

Finding findingOfSetUp(const Error& error, const Cluster& cluster)
{
    return {Severity::Info,
            cluster.name,
            "It is setting itself up",
            "That may last until " + briefTime(cluster.deployment.settingUpUntil) + ". `hpcdeck setup-log " +
                cluster.name + "` shows how far it is.",
            error.topic() == Error::Topic::NoSlurm ? "Slurm is not installed yet." : error.summary(),
            "setting-up"};
}

void noteSetUpIsOver(const Cluster& cluster, Services& services)
{
    if (cluster.isSettingUp()) {
        services.store.update(cluster.name, [](Cluster& stored) { stored.deployment.settingUpUntil = {}; });
    }
}

QString logOfSetUp(const Cluster& cluster, Services& services, Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::ShowSetUp)) {
        throw Error::input(cluster.name + " has no log of its set-up.",
                           "Its catalog entry does not name a log file, or the cluster has no node yet.",
                           "`hpcdeck log " + cluster.name + "` shows what hpcdeck has done to it.");
    }
    const QString script =
        cluster::traitsOf(cluster).value("set_up")["log"].toVariant().toStringList().join('\n');
    slurm::Slurm login = cluster::connectTo(cluster, services, progress);
    const Output output = login.connection().run(script.toUtf8(), progress, std::chrono::seconds(30));
    if (output.out.trimmed().isEmpty()) {
        throw Error("The log of the set-up cannot be read.", output.complaint(), "Try again in a minute.");
    }
    return QString::fromUtf8(output.out);
}

void spareIdlePool(QList<Finding>& findings, const Cluster& cluster)
{
    const QJsonObject pool = cluster::poolOf(cluster);
    if (pool.isEmpty()) {
        return;
    }
    for (const Finding& finding : std::exchange(findings, {})) {
        if (finding.nodes.isEmpty()) {
            findings << finding;
        } else if (const auto rest =
                       partOf(finding, [&](const QString& node) { return pool[node] != false; })) {
            findings << *rest;
        }
    }
}

QList<Finding> findingsInKubernetes(const Cluster& cluster, Services& services, const Progress& progress)
{
    const kubernetes::Kubectl kubectl = deploy::kubectlFor(cluster, services, progress);
    const kubernetes::Contents contents = kubernetes::Contents::of(kubectl);
    const QString advice =
        deploy::traitOf(cluster, "kubernetes")["login"]["advice"].toString("Give it source ranges.");
    QList<Finding> findings = kubernetes::findingsOnExposure(contents, servicesWithLogin(cluster), advice);
    // An operation restarts pods, and has the release pending.
    if (!store::Journal::isBusy(cluster.name)) {
        findings << kubernetes::findingsOnPods(contents, cluster.name)
                 << kubernetes::findingsOnVolumes(contents) << findingsOnRelease(cluster, kubectl)
                 << kubernetes::findingsOnCertificates(kubectl.items({"certificates.cert-manager.io"}));
    }
    applyAcknowledgements(findings, cluster);
    services.lastSeen.setHealth(cluster.name, store::Health::of(findings));
    return findings;
}

} // namespace hpcdeck::monitor
