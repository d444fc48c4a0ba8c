#include "services/workflows/local_nodes.h"

#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/core/process.h"

#include <QDir>

#include <fcntl.h>
#include <sys/file.h>

namespace hpcdeck {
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
    for (const QString& line : QString::fromUtf8(runBuiltInLauncher("check").out).split('\n', Qt::SkipEmptyParts)) {
        const QStringList words = line.split('\t');
        findings << Finding{words.value(1) == "ok" ? Severity::Ok : Severity::Warning, words[0], words.value(2), words.value(3)};
    }
    return findings;
}

void LocalNodes::requirePrerequisites()
{
    for (const Finding& finding : prerequisites()) {
        if (finding.isProblem()) {
            throw Error("A local cluster cannot run on this machine.", finding.message, finding.advice);
        }
    }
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
    const Descriptor alive(open(QFile::encodeName(m_deployment.nodesFolder + '/' + part + "/alive").constData(), O_RDONLY | O_CLOEXEC));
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
    nodes.removeIf([this](const QString& node) { return m_deployment.nodesFolder.isEmpty() || isRunning("nodes/" + node); });
    return nodes;
}

QStringList LocalNodes::lostResources() const
{
    QList<std::pair<QString, QString>> parts{
        {"network/address", "network"}, {"forward/route", "ssh_forward"}, {"nodes/" + m_deployment.head + "/address", "head"}};
    for (const QString& node : m_deployment.computeNodes) {
        parts.emplace_back("nodes/" + node + "/address", "compute[\"" + node + "\"]");
    }
    QStringList lost;
    for (const auto& [file, resource] : parts) {
        if (!m_deployment.nodesFolder.isEmpty() && !QFile::exists(m_deployment.nodesFolder + '/' + file)) {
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
    Command command{"/bin/bash", QStringList(QFile::exists(own) ? own : builtInLauncher()) + arguments};
    for (const char* description : {"ADDRESS", "PORT", "USER_DATA"}) {
        command.environment.remove(description);
    }
    command.environment.insert("CLUSTER_DIR", m_deployment.nodesFolder);
    if (const Output output = run(command, progress); !output.ok()) {
        throw Error(arguments.first() == "up" ? "The local nodes did not start." : "The local nodes were not removed.", output.complaint(),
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

void LocalNodes::sweepExtraNodes(Progress& progress) const
{
    for (const QString& node : QDir(m_deployment.nodesFolder + "/nodes").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (node != m_deployment.head && !m_deployment.computeNodes.contains(node)) {
            launch({"down", node}, progress);
        }
    }
}

void LocalNodes::sweepAll(Progress& progress) const
{
    launch({"down", "all"}, progress);
}

} // namespace hpcdeck
