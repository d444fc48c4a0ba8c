#include "services/store/places.h"

#include "services/core/paths.h"

#include <QDir>

namespace hpcdeck::store {
namespace {

// A nodes' folder is relative to the state folder, or with this prefix to its deployment's.
constexpr auto inDeployment = "./";

bool isBelow(const QString& path, const QString& folder)
{
    return path.startsWith(folder + '/');
}

QString relativeIfBelow(const QString& path, const QString& folder)
{
    return isBelow(path, folder) ? path.sliced(folder.size() + 1) : path;
}

QString findDeploymentFolder(const Cluster& stored)
{
    const store::Deployment& deployment = stored.deployment;
    if (QDir::isRelativePath(deployment.folder)) {
        return paths::data() + '/' + deployment.folder;
    }
    const bool wasInHome = !deployment.adopted && deployment.folder.endsWith("/deployments/" + stored.name);
    return wasInHome ? ownFolderOf(stored.name) : deployment.folder;
}

QString findNodesFolder(const Deployment& stored, const QString& deploymentFolder)
{
    const QString path = stored.nodesFolder;
    if (path.startsWith(inDeployment)) {
        return QDir::cleanPath(deploymentFolder + '/' + path);
    }
    if (QDir::isRelativePath(path)) {
        return paths::state() + '/' + path;
    }
    if (isBelow(path, stored.folder)) {
        return deploymentFolder + '/' + relativeIfBelow(path, stored.folder);
    }

    // The state folder is HPCDECK_HOME/state or XDG_STATE_HOME/hpcdeck. An adopted cluster's nodes may be in
    // that of a colleague.
    const QString inState = "/nodes/" + QFileInfo(path).fileName();
    const bool wasInHome = path.endsWith("/state" + inState) || path.endsWith("/hpcdeck" + inState);
    const QString here = paths::state() + inState;
    const bool isOursAndGone = !stored.adopted && !QFileInfo::exists(path);
    return wasInHome && (QFileInfo::exists(here) || isOursAndGone) ? here : path;
}

} // namespace

QString ownFolderOf(const QString& cluster)
{
    return paths::data() + "/deployments/" + cluster;
}

Cluster withRelativePaths(Cluster cluster)
{
    Deployment& deployment = cluster.deployment;
    if (deployment.folder.isEmpty()) {
        return cluster;
    }
    if (isBelow(deployment.nodesFolder, deployment.folder)) {
        deployment.nodesFolder = inDeployment + relativeIfBelow(deployment.nodesFolder, deployment.folder);
    } else {
        deployment.nodesFolder = relativeIfBelow(deployment.nodesFolder, paths::state());
    }
    deployment.folder = relativeIfBelow(deployment.folder, paths::data());
    return cluster;
}

Cluster withAbsolutePaths(Cluster cluster)
{
    Deployment& deployment = cluster.deployment;
    if (deployment.folder.isEmpty()) {
        return cluster;
    }
    const QString folder = findDeploymentFolder(cluster);
    if (!deployment.nodesFolder.isEmpty()) {
        deployment.nodesFolder = findNodesFolder(deployment, folder);
    }
    deployment.folder = folder;
    return cluster;
}

} // namespace hpcdeck::store
