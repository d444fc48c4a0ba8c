#include "services/deploy/packages.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

bool hadPackages(const store::ClusterSpec& spec, const store::NodeGroup& group)
{
    return std::ranges::any_of(spec.groups, [&](const store::NodeGroup& other) {
        return other.packages == group.packages && other.image == group.image;
    });
}

// A head that cannot be asked may be what the plan mends.
void askHead(const QStringList& packages, const Operation& operation)
{
    operation.progress.step("Looking for " + packages.join(", "));
    const QString script =
        "sudo -n apt-get -qq update; LC_ALL=C apt-get --simulate install " + shellCommand(packages);
    QString said;
    try {
        said = QString::fromUtf8(operation.runOnHead(script.toUtf8(), std::chrono::minutes(5)).err);
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        operation.progress.warn("The packages were not checked. " + error.cause());
    }
    const QStringList unknown =
        said.split('\n').filter(QRegularExpression("^E: (Unable to locate|.*no installation candidate)"));
    if (!unknown.isEmpty()) {
        throw Error::input(
            "apt on the head does not know a package.", unknown.join('\n'),
            "Nothing has changed. Correct its name, or add its source and install it in setup_script.",
            "packages");
    }
}

} // namespace

void requireKnownPackages(const Cluster& before, const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QSet<QStringList> checked;
    // The head's are those of the group compute.
    for (const store::NodeGroup& group : cluster.deployment.spec.groups) {
        if (group.packages.isEmpty() || hadPackages(before.deployment.spec, group) ||
            checked.contains(group.packages)) {
            continue;
        }
        checked << group.packages;
        if (cluster::isLocal(cluster)) {
            local::LocalNodes(cluster).fetchPackages(group.packages, operation.progress);
        } else if (!before.access.host.isEmpty() && group.image == before.deployment.spec.head.image) {
            askHead(group.packages, operation);
        }
    }
}

} // namespace hpcdeck::deploy
