#include "services/providers/local/local.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/text.h"
#include "services/providers/local/local_nodes.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::providers {
namespace {

// The module keeps the nodes' folder under the key "dir", in each resource that must find it when it is
// destroyed. The text is edited, as reading and writing it as JSON could round another resource's numbers.
QString withNodesFolder(QString state, const QString& folder)
{
    const QString id = QRegularExpression::escape(QFileInfo(folder).fileName());
    const QRegularExpression place(R"re("dir":\s*\K"(?:[^"\\]|\\.)*/)re" + id + '"');
    QList<QRegularExpressionMatch> matches;
    for (const QRegularExpressionMatch& match : place.globalMatch(state)) {
        matches.prepend(match);
    }
    for (const QRegularExpressionMatch& match : matches) {
        const QString known =
            parseJsonObject("{\"dir\":" + match.captured() + '}', "The state")["dir"].toString();
        if (known != folder) {
            state.replace(match.capturedStart(), match.capturedLength(), compactJson(folder));
        }
    }
    return state;
}

class Local : public Provider {
public:
    QString name() const override { return "local"; }

    QList<Finding> checkMachine() const override
    {
        QList<Finding> findings = LocalNodes::prerequisites();
        if (LocalNodes::hasImage()) {
            findings << Finding{Severity::Ok, "node image", "cached"};
        } else {
            findings << Finding{Severity::Info, "node image", "It is not built yet.",
                                "The first local cluster builds it."};
        }
        return findings;
    }

    bool runsNodesOf(const catalog::Module& module) const override
    {
        return module.input("nodes_dir") != nullptr;
    }

    void requireUsable() const override
    {
        for (const Finding& finding : LocalNodes::prerequisites()) {
            if (finding.isProblem()) {
                throw Error("A local cluster cannot run on this machine.", finding.message, finding.advice);
            }
        }
    }

    QJsonObject suppliedInputs(const Cluster& /*cluster*/, Services& services) const override
    {
        // The port of a stopped cluster looks free.
        QList<int> reserved;
        for (const Cluster& other : services.store.clusters()) {
            reserved << other.access.port;
        }
        return {{"ssh_port", freeLoopbackPort(reserved)},
                {"nodes_dir", makePrivateFolder(paths::state() + "/nodes")}};
    }

    void checkInputs(const QJsonObject& values, const Cluster& cluster) const override
    {
        const int port = values["ssh_port"].toInt();
        if (port > 0 && port != cluster.access.port && !isLoopbackPortFree(port)) {
            throw Error::input(QString("Port %1 is taken.").arg(port), {}, "Choose another ssh_port.",
                               "ssh_port");
        }
    }

    void prepare(const Cluster& cluster, Progress& progress) const override
    {
        if (!cluster.deployment.nodesFolder.isEmpty()) {
            LocalNodes::buildImage(progress);
        }
    }

    Timeout patience() const override { return {std::chrono::minutes(2), std::chrono::milliseconds(250)}; }

    bool isOneMachine() const override { return true; }

    void learn(const QString& address, const QJsonValue& values, Cluster& cluster) const override
    {
        if (address.endsWith(".terraform_data.network")) {
            cluster.deployment.nodesFolder = values["triggers_replace"]["dir"].toString();
        }
    }

    bool isStopped(const Cluster& cluster) const override { return LocalNodes(cluster).isStopped(); }
    QStringList stoppedNodes(const Cluster& cluster) const override
    {
        return LocalNodes(cluster).stoppedNodes();
    }
    QStringList lostResources(const Cluster& cluster) const override
    {
        return LocalNodes(cluster).lostResources();
    }

    QString orphanWarning(const Cluster& cluster) const override
    {
        const QString& folder = cluster.deployment.nodesFolder;
        if (folder.isEmpty()) {
            return {};
        }
        if (!QFileInfo::exists(folder)) {
            return "The folder of its nodes, " + folder + ", is missing.";
        }
        // As after a move to another disk, which copies the files and leaves the processes with the old ones.
        if (LocalNodes(cluster).runsFromAnotherFolder()) {
            return "Its nodes are running, but from another copy of " + folder + '.';
        }
        return {};
    }

    QJsonObject inputsForNodesIn(const QString& folder) const override
    {
        return {{"nodes_dir", QFileInfo(folder).path()}};
    }

    std::optional<Move> moveOf(const Cluster& cluster, const QJsonObject& inputs) const override
    {
        const QString& folder = cluster.deployment.nodesFolder;
        if (!folder.startsWith(paths::state() + '/') && !folder.startsWith(paths::data() + '/')) {
            return std::nullopt;
        }
        const auto editState = [folder](const QString& state) { return withNodesFolder(state, folder); };
        const QString given = inputs["nodes_dir"].toString();
        if (QDir::isAbsolutePath(given)) {
            const QString parent = QFileInfo(folder).path();
            if (QDir::cleanPath(given) == parent) {
                return std::nullopt;
            }
            return Move{{{"nodes_dir", parent}}, editState};
        }
        // A script can keep them in its own folder. Only the state tells where that was.
        if (folder.startsWith(paths::data() + '/')) {
            return Move{{}, editState};
        }
        return std::nullopt;
    }

    void start(const Cluster& cluster, Progress& progress) const override
    {
        LocalNodes(cluster).start(progress);
    }

    void stop(const Cluster& cluster, Progress& progress) const override
    {
        LocalNodes(cluster).stop(progress);
    }

    void removeExtraNodes(const Cluster& cluster, Progress& progress) const override
    {
        LocalNodes(cluster).sweepExtraNodes(progress);
    }

    bool canRemoveAll() const override { return true; }
    void removeAll(const Cluster& cluster, Progress& progress) const override
    {
        LocalNodes(cluster).sweepAll(progress);
    }
};

} // namespace

const Provider& local()
{
    static const Local provider;
    return provider;
}

} // namespace hpcdeck::providers
