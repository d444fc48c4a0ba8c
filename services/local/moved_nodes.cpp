#include "services/local/moved_nodes.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::local {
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

} // namespace

std::optional<Move> moveOf(const Cluster& cluster, const QJsonObject& inputs)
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

} // namespace hpcdeck::local
