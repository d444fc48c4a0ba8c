#include "services/deploy/volume.h"

#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/cluster/manifest.h"

namespace hpcdeck::deploy {
namespace {

bool doesToVolume(Change::Action action, const QList<Change>& changes, const Cluster& cluster)
{
    const QString volume = cluster::Manifest(cluster.deployment).volume();
    return std::ranges::any_of(
        changes, [&](const Change& change) { return change.action == action && change.address == volume; });
}

} // namespace

void requireVolumeStays(const QList<Change>& changes, const Cluster& before, const Cluster& after)
{
    // One that a first create has only begun is empty, and OpenTofu makes it again.
    const bool isEmpty = before.pending.work == Work::Create && before.access.host.isEmpty() &&
                         after.deployment.homeFrom.isEmpty();
    // A new cluster may be importing a kept one.
    const bool isDeleted = doesToVolume(Change::Action::Replace, changes, before) ||
                           doesToVolume(Change::Action::Destroy, changes, before) ||
                           doesToVolume(Change::Action::Replace, changes, after);
    if (isDeleted && !isEmpty) {
        throw Error::input("This is refused: its plan would delete the volume with /home.", {},
                           "Nothing has changed. Restore the inputs that set the volume's location, such as "
                           "the region. Only `hpcdeck destroy` may delete the volume.");
    }
    const int size = before.deployment.spec.homeSizeGb;
    if (after.deployment.spec.homeSizeGb < size) {
        throw Error::input("The volume with /home cannot shrink.", QString("It has %1 GB.").arg(size),
                           "Nothing has changed. Give home_size_gb at least that.", "home_size_gb");
    }
}

bool makesVolume(const QList<Change>& changes, const Cluster& cluster)
{
    return doesToVolume(Change::Action::Add, changes, cluster);
}

std::unique_ptr<ImportBlocks> importVolume(const QString& id, const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const cloud::Cloud& cloud = cloud::cloudCalled(cluster.provider);
    const QString own =
        cloud::findAccount(operation.vault(), cloud.name, cluster.deployment.account).project();
    const QString project = operation.folder().values().value(cloud.projectInput).toString(own);
    QString importId = std::ranges::find(cloud.resourceTypes, "volume", &cloud::ResourceType::role)->importId;
    importId.replace("PROJECT", project)
        .replace("REGION", cluster.deployment.spec.region)
        .replace("{id}", id);
    const QMap<QString, QString> ids{{cluster::Manifest(cluster.deployment).volume(), importId}};
    return std::make_unique<ImportBlocks>(operation.folder(), ids, cloud.providerSource);
}

} // namespace hpcdeck::deploy
