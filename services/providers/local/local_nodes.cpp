#include "services/providers/local/local_nodes.h"

#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/core/process.h"

#include <QDir>

#include <fcntl.h>
#include <sys/file.h>

namespace hpcdeck::providers {
namespace {

QString builtInLauncher()
{
    return catalog::builtInFolder() + "/hpc/local/launcher/cluster";
}

Output runBuiltInLauncher(const QString& verb, const Progress& progress = {})
{
    return run({"/bin/bash", {builtInLauncher(), verb}}, progress);
}

} // namespace

LocalNodes::LocalNodes(const Cluster& cluster) : m_deployment(cluster.deployment) {}

QList<Finding> LocalNodes::prerequisites()
{
    QList<Finding> findings;
    for (const QString& line :
         QString::fromUtf8(runBuiltInLauncher("check").out).split('\n', Qt::SkipEmptyParts)) {
        const QStringList words = line.split('\t');
        findings << Finding{words.value(1) == "ok" ? Severity::Ok : Severity::Warning, words[0],
                            words.value(2), words.value(3)};
    }
    return findings;
}

bool LocalNodes::hasImage()
{
    return runBuiltInLauncher("image-status").ok();
}

void LocalNodes::buildImage(Progress& progress)
{
    if (hasImage()) {
        return;
    }
    progress.step("Building the node image, which takes a minute or two, once");
    if (const Output output = runBuiltInLauncher("image", progress); !output.ok()) {
        throw Error("A local cluster needs its node image.", output.complaint(),
                    "Check that Debian's packages can be downloaded, and that 2 GB are free.");
    }
}

// As the launcher does: a part runs while it holds the lock on its file.
bool LocalNodes::isRunning(const QString& part) const
{
    const Descriptor alive(
        open(QFile::encodeName(m_deployment.nodesFolder + '/' + part + "/alive").constData(),
             O_RDONLY | O_CLOEXEC));
    return alive && flock(alive.get(), LOCK_SH | LOCK_NB) != 0;
}

bool LocalNodes::isStopped() const
{
    return !m_deployment.nodesFolder.isEmpty() &&
           !(isRunning("network") && isRunning("forward") && isRunning("nodes/" + m_deployment.head));
}

QStringList LocalNodes::stoppedNodes() const
{
    QStringList nodes = QStringList(m_deployment.head) + m_deployment.computeNodes;
    nodes.removeIf([this](const QString& node) {
        return m_deployment.nodesFolder.isEmpty() || isRunning("nodes/" + node);
    });
    return nodes;
}

bool LocalNodes::runsFromAnotherFolder() const
{
    const QString pidFile = m_deployment.nodesFolder + "/network/pid";
    if (isRunning("network") || !QFile::exists(pidFile)) {
        return false;
    }
    // Each part works in the folder that is named after the deployment. Linux appends " (deleted)" to it.
    const QString process = "/proc/" + readText(pidFile).trimmed();
    const QString workingFolder = QFileInfo(process + "/cwd").symLinkTarget();
    return QFileInfo(workingFolder).fileName().startsWith(QFileInfo(m_deployment.nodesFolder).fileName());
}

QStringList LocalNodes::lostResources() const
{
    if (m_deployment.nodesFolder.isEmpty()) {
        return {};
    }
    QList<std::pair<QString, QString>> parts{{"network/address", "network"},
                                             {"forward/route", "ssh_forward"},
                                             {"nodes/" + m_deployment.head + "/address", "head"}};
    for (const QString& node : m_deployment.computeNodes) {
        parts.emplace_back("nodes/" + node + "/address", "compute[\"" + node + "\"]");
    }
    QStringList lost;
    for (const auto& [file, resource] : parts) {
        if (!QFile::exists(m_deployment.nodesFolder + '/' + file)) {
            lost << "module." + m_deployment.moduleCall + ".terraform_data." + resource;
        }
    }
    return lost;
}

void LocalNodes::launch(const QStringList& arguments, const Progress& progress) const
{
    if (m_deployment.nodesFolder.isEmpty() || !QFileInfo::exists(m_deployment.nodesFolder)) {
        return;
    }
    const QString own = QDir(m_deployment.folder).filePath(m_deployment.moduleFolder + "/launcher/cluster");
    // The launchers of older modules cannot halt.
    const bool usesOwn = QFile::exists(own) && arguments.first() != "halt";
    Command command{"/bin/bash", QStringList(usesOwn ? own : builtInLauncher()) + arguments};
    for (const char* description : {"ADDRESS", "PORT", "USER_DATA"}) {
        command.environment.remove(description);
    }
    command.environment.insert("CLUSTER_DIR", m_deployment.nodesFolder);
    if (const Output output = run(command, progress); !output.ok()) {
        static const QHash<QString, QString> outcomes{
            {"up", "did not start."}, {"halt", "did not stop."}, {"down", "were not removed."}};
        throw Error("The local nodes " + outcomes[arguments.first()], output.complaint(),
                    "Their logs are in " + m_deployment.nodesFolder + '.');
    }
}

void LocalNodes::start(Progress& progress) const
{
    if (isStopped() || !stoppedNodes().isEmpty()) {
        progress.step("Starting the local nodes");
        launch({"up", "all"}, progress);
    }
}

void LocalNodes::stop(Progress& progress) const
{
    progress.step("Stopping the local nodes");
    launch({"halt", "all"}, progress);
}

void LocalNodes::sweepExtraNodes(Progress& progress) const
{
    if (m_deployment.nodesFolder.isEmpty()) {
        return;
    }
    for (const QString& node :
         QDir(m_deployment.nodesFolder + "/nodes").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (node != m_deployment.head && !m_deployment.computeNodes.contains(node)) {
            launch({"down", node}, progress);
        }
    }
}

void LocalNodes::sweepAll(Progress& progress) const
{
    launch({"down", "all"}, progress);
}

} // namespace hpcdeck::providers
