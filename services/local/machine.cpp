#include "services/local/machine.h"

#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/process.h"
#include "services/store/one_host.h"

namespace hpcdeck::local {
namespace {

// One finding for each thing that a local cluster needs of this machine.
QList<Finding> prerequisites()
{
    QList<Finding> findings;
    const Output output = run({"/bin/bash", {builtInLauncher(), "check"}});
    for (const QString& line : QString::fromUtf8(output.out).split('\n', Qt::SkipEmptyParts)) {
        const QStringList words = line.split('\t');
        findings << Finding{words.value(1) == "ok" ? Severity::Ok : Severity::Warning, words[0],
                            words.value(2), words.value(3)};
    }
    if (store::isOnNetwork(paths::state()) || store::isOnNetwork(paths::cache())) {
        findings << Finding{
            Severity::Warning, "disk", "A local cluster's disks cannot be on a network file system.",
            "For a local cluster, set HPCDECK_HOME and XDG_CACHE_HOME to folders on a local disk."};
    }
    return findings;
}

} // namespace

bool isLocal(const QString& provider)
{
    return provider == catalog::providerWithoutCloud();
}

QString builtInLauncher()
{
    return catalog::builtInFolder() + "/hpc/local/launcher/cluster";
}

bool hasImage()
{
    return run({"/bin/bash", {builtInLauncher(), "image-status"}}).ok();
}

QList<Finding> checkMachine()
{
    if (hasImage()) {
        return prerequisites() << Finding{Severity::Ok, "node image", "cached"};
    }
    return prerequisites() << Finding{Severity::Info, "node image", "It is not built yet.",
                                      "The first local cluster builds it."};
}

bool runsNodesOf(const catalog::Module& module)
{
    return isLocal(module.provider) && !module.hasGeneratedRoot() && module.input("nodes_dir") != nullptr;
}

void requireUsable()
{
    for (const Finding& finding : prerequisites()) {
        if (finding.isProblem()) {
            throw Error("A local cluster cannot run on this machine.", finding.message, finding.advice);
        }
    }
}

QJsonObject suppliedInputs(Services& services)
{
    // The port of a stopped cluster looks free.
    QList<int> reserved;
    for (const Cluster& other : services.store.clusters()) {
        reserved << other.access.port;
    }
    return {{"ssh_port", freeLoopbackPort(reserved)},
            {"nodes_dir", makePrivateFolder(paths::state() + "/nodes")}};
}

void checkInputs(const QJsonObject& values, const Cluster& cluster)
{
    const int port =
        isLocal(cluster.provider) && !cluster.deployment.generatedRoot ? values["ssh_port"].toInt() : 0;
    if (port > 0 && port != cluster.access.port && !isLoopbackPortFree(port)) {
        throw Error::input(QString("Port %1 is taken.").arg(port), {}, "Choose another ssh_port.",
                           "ssh_port");
    }
}

QJsonObject inputsForNodesIn(const QString& folder)
{
    return {{"nodes_dir", QFileInfo(folder).path()}};
}

QString keptHomesFolder()
{
    return paths::state() + "/homes";
}

void removeKeptHome(const QString& folder, const Progress& progress)
{
    if (const Output output = run({"/bin/bash", {builtInLauncher(), "remove-home", folder}}, progress);
        !output.ok()) {
        throw Error(folder + " was not deleted.", output.complaint(), "Fix that, and try again.");
    }
}

} // namespace hpcdeck::local
