#include "services/deploy/losses.h"

#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/running_jobs.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {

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
    if (losses.head) {
        return QStringList(
                   "The head node is replaced. Everything in /home is lost, and so is the job queue.") +
               warningOfRunningJobs(before, {}, "would be lost", operation);
    }
    if (losses.nodes.isEmpty()) {
        return {};
    }
    return warningOfRunningJobs(before, losses.nodes, fateOfJobs(busyNodes), operation);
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
    QStringList made = after.computeNodes;
    made.removeIf([&](const QString& node) {
        const auto isIt = [&](const QString& address) {
            return address.endsWith(".compute[\"" + node + "\"]");
        };
        return before.computeNodes.contains(node) && !losses.nodes.contains(node) && !isAdded(isIt);
    });
    // One that is gone already is added, and not replaced.
    const bool addsHead = isAdded(NodeResources::isCalledHead);
    const bool deletesHead = losses.head && !addsHead;
    const bool makesHead = losses.head || addsHead;

    QStringList sentences;
    if (deletesHead || !losses.nodes.isEmpty()) {
        sentences << "It deletes " + nodesText(deletesHead, losses.nodes) + '.';
    }
    if (makesHead || !made.isEmpty()) {
        sentences << "It makes " + nodesText(makesHead, made) + '.';
    }
    return sentences.isEmpty() ? "No node is made or lost." : sentences.join(' ');
}

} // namespace hpcdeck::deploy
