#include "services/local/local_nodes.h"

#include "services/core/files.h"
#include "services/core/process.h"
#include "services/local/machine.h"

#include <QDir>

#include <fcntl.h>
#include <sys/file.h>

namespace hpcdeck::local {

LocalNodes::LocalNodes(const Cluster& cluster) : m_deployment(cluster.deployment) {}

void LocalNodes::buildImage(Progress& progress) const
{
    if (m_deployment.nodesFolder.isEmpty() || hasImage()) {
        return;
    }
    progress.step("Building the node image, which takes a minute or two, once");
    if (const Output output = run({"/bin/bash", {builtInLauncher(), "image"}}, progress); !output.ok()) {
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
    return !m_deployment.nodesFolder.isEmpty() && !(isRunning("network") && isRunning("forward") &&
                                                    isRunning("nodes/" + m_deployment.spec.head.name));
}

QStringList LocalNodes::stoppedNodes() const
{
    QStringList nodes = m_deployment.spec.allNodes();
    nodes.removeIf([this](const QString& node) {
        return m_deployment.nodesFolder.isEmpty() || isRunning("nodes/" + node) ||
               QFile::exists(m_deployment.nodesFolder + "/nodes/" + node + "/off");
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

QString LocalNodes::orphanWarning() const
{
    const QString& folder = m_deployment.nodesFolder;
    if (folder.isEmpty()) {
        return {};
    }
    if (!QFileInfo::exists(folder)) {
        return "The folder of its nodes, " + folder + ", is missing.";
    }
    // As after a move to another disk, which copies the files and leaves the processes with the old ones.
    return runsFromAnotherFolder() ? "Its nodes are running, but from another copy of " + folder + '.'
                                   : QString();
}

QStringList LocalNodes::lostParts() const
{
    static const QHash<QString, QString> files{{"network", "network/address"}, {"forward", "forward/route"}};
    QStringList parts = QStringList{"network", "forward"} + m_deployment.spec.allNodes();
    parts.removeIf([this](const QString& part) {
        const QString file = files.value(part, "nodes/" + part + "/address");
        return m_deployment.nodesFolder.isEmpty() || QFile::exists(m_deployment.nodesFolder + '/' + file);
    });
    return parts;
}

QString LocalNodes::system() const
{
    static const QHash<QString, QString> systems{
        {"bookworm", "Debian 12"}, {"trixie", "Debian 13"}, {"forky", "Debian 14"}};
    // The link leads to RELEASE-DIGEST/root.
    const QString image = QFileInfo(m_deployment.nodesFolder + "/image").symLinkTarget();
    const QString release = image.section('/', -2, -2).section('-', 0, 0);
    return systems.value(release.isEmpty() ? qEnvironmentVariable("HPCDECK_NODE_RELEASE", "bookworm")
                                           : release);
}

void LocalNodes::fetchPackages(const QStringList& packages, Progress& progress) const
{
    buildImage(progress);
    progress.step("Fetching " + packages.join(", "));
    if (const Output output = run(launcher({"fetch", packages.join(' ')}), progress); !output.ok()) {
        throw Error::input(
            "The packages cannot be fetched.", output.complaint(),
            "Nothing has changed. Check their names, and that this machine can download Debian's packages.",
            "packages");
    }
}

void LocalNodes::keepHome(const QString& folder, Progress& progress) const
{
    launch({"keep", m_deployment.spec.head.name, folder}, progress);
}

void LocalNodes::takeHome(const QString& folder) const
{
    const QString home = makePrivateFolder(m_deployment.nodesFolder) + "/home";
    if (!QDir().rename(folder, home)) {
        throw Error("The kept home cannot be moved from " + folder + " to " + home + '.', qt_error_string(),
                    "Both must be on one file system.");
    }
}

Command LocalNodes::launcher(const QStringList& arguments) const
{
    const QString own = QDir(m_deployment.folder).filePath(m_deployment.moduleFolder + "/launcher/cluster");
    // The launchers of older modules cannot halt.
    const bool usesOwn = QFile::exists(own) && arguments.first() != "halt";
    Command command{"/bin/bash", QStringList(usesOwn ? own : builtInLauncher()) + arguments};
    for (const char* description : {"ADDRESS", "PORT", "USER_DATA"}) {
        command.environment.remove(description);
    }
    command.environment.insert("CLUSTER_DIR", m_deployment.nodesFolder);
    return command;
}

void LocalNodes::launch(const QStringList& arguments, const Progress& progress) const
{
    if (m_deployment.nodesFolder.isEmpty() || !QFileInfo::exists(m_deployment.nodesFolder)) {
        return;
    }
    if (const Output output = run(launcher(arguments), progress); !output.ok()) {
        static const QHash<QString, QString> outcomes{{"up", "did not start."},
                                                      {"halt", "did not stop."},
                                                      {"down", "were not removed."},
                                                      {"keep", "did not give up their /home."}};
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
    if (!m_deployment.nodesFolder.isEmpty()) {
        progress.step("Stopping the local nodes");
        launch({"halt", "all"}, progress);
    }
}

void LocalNodes::sweepExtraNodes(Progress& progress) const
{
    if (m_deployment.nodesFolder.isEmpty()) {
        return;
    }
    for (const QString& node :
         QDir(m_deployment.nodesFolder + "/nodes").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (!m_deployment.spec.allNodes().contains(node)) {
            launch({"down", node}, progress);
        }
    }
}

void LocalNodes::sweepAll(Progress& progress) const
{
    launch({"down", "all"}, progress);
}

} // namespace hpcdeck::local
