#include "services/deploy/losses.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/manifest.h"
#include "services/core/text.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/running_jobs.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/host_list.h"
#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

// Of the changes that replace a node, or do the `other` to it.
QStringList declaredNodesIn(const QList<Change>& changes, Change::Action other, const Cluster& cluster)
{
    const QRegularExpression node(cluster::traitsOf(cluster).value("nodes").toString());
    QStringList nodes;
    for (const Change& change : changes) {
        if (change.action == Change::Action::Replace || change.action == other) {
            nodes << node.match(change.address).captured(1);
        }
    }
    nodes.removeAll(QString());
    return nodes;
}

} // namespace

Losses Losses::declaredIn(const QList<Change>& changes, const Cluster& cluster)
{
    Losses losses;
    // Until Slurm has first answered, no node has a job.
    if (!cluster.isSettingUp()) {
        losses.nodes = declaredNodesIn(changes, Change::Action::Destroy, cluster);
    }
    for (const QJsonValue rule : cluster::traitsOf(cluster).value("data").toArray()) {
        const QRegularExpression address(rule["address"].toString());
        for (const Change& change : changes) {
            const bool isLost =
                change.action == Change::Action::Replace || change.action == Change::Action::Destroy;
            if (const QRegularExpressionMatch match = address.match(change.address);
                isLost && match.hasMatch()) {
                losses.data << rule["loss"].toString().replace("{KEY}", match.captured(1));
            }
        }
    }
    losses.data.removeDuplicates();
    return losses;
}

QStringList declaredNodesMadeBy(const QList<Change>& changes, const Cluster& cluster)
{
    return declaredNodesIn(changes, Change::Action::Add, cluster);
}

Losses Losses::in(const QList<Change>& changes, const QJsonValue& before, const store::Deployment& deployment)
{
    const NodeResources resources = NodeResources::in(before, deployment);
    Losses losses;
    for (const Change& change : changes) {
        if (change.action != Change::Action::Replace && change.action != Change::Action::Destroy) {
            continue;
        }
        if (resources.computeNodes.contains(change.address)) {
            const QString node = resources.computeNodes[change.address];
            if (resources.addressesOf(node, deployment).contains(change.address)) {
                losses.nodes << node;
            }
        } else if (resources.possibleHead.contains(change.address)) {
            losses.head = true;
        }
    }
    losses.nodes.removeDuplicates();
    return losses;
}

QStringList warningsFor(const Losses& losses, const QString& busyNodes, const Operation& operation,
                        const Cluster& before)
{
    if (losses.head && !before.deployment.isHomeOnVolume()) {
        QString warning = "The head node is replaced. Everything in /home is lost, and so is the job queue.";
        if (cluster::can(before, cluster::Ability::MoveHome)) {
            warning += " `hpcdeck upgrade " + before.name + " --move-home` first puts them on a volume.";
        }
        return QStringList(warning) + warningOfRunningJobs(before, {}, "would be lost", operation);
    }
    QStringList warnings = losses.data;
    if (losses.head) {
        warnings
            << "The head node is replaced. /home, the queue and the accounting database stay on the volume, "
               "and batch jobs go on. Logins end, and so do the jobs that srun runs from them.";
    }
    if (!losses.nodes.isEmpty()) {
        warnings << warningOfRunningJobs(before, losses.nodes, fateOfJobs(busyNodes), operation);
    }
    return warnings;
}

QString outcomeOf(const Losses& losses, const QList<Change>& changes, const store::Deployment& before,
                  const store::Deployment& after)
{
    const auto nodesText = [](bool head, const QStringList& nodes) {
        QStringList parts;
        if (head) {
            parts << "the head";
        }
        if (!nodes.isEmpty()) {
            parts << counted(nodes.size(), "compute node") + " (" + slurm::briefHostList(nodes) + ')';
        }
        return parts.join(" and ");
    };
    const auto isAdded = [&](const auto& fits) {
        return std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
            return change.action == Change::Action::Add && fits(change.address);
        });
    };
    const cluster::Manifest manifest(after);
    QStringList made = after.spec.computeNodes();
    made.removeIf([&](const QString& node) {
        const auto isIt = [&](const QString& address) { return manifest.nodeOf(address) == node; };
        return before.spec.hasComputeNode(node) && !losses.nodes.contains(node) && !isAdded(isIt);
    });
    // One that is gone already is added, and not replaced.
    const bool addsHead = isAdded([&](const QString& address) { return manifest.isHead(address); });
    const bool deletesHead = losses.head && !addsHead;
    const bool makesHead = losses.head || addsHead;

    QStringList sentences;
    if (deletesHead || !losses.nodes.isEmpty()) {
        sentences << "It deletes " + nodesText(deletesHead, losses.nodes) + '.';
    }
    if (makesHead || !made.isEmpty()) {
        sentences << "It makes " + nodesText(makesHead, made) + '.';
    }
    return sentences.isEmpty() ? "No node is created or deleted." : sentences.join(' ');
}

} // namespace hpcdeck::deploy
