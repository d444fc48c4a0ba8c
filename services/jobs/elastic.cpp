#include "services/jobs/elastic.h"

#include "services/jobs/story.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/head.h"

namespace hpcdeck::jobs {

QString storyOfStart(const slurm::Run& run, const slurm::Snapshot& snapshot)
{
    const auto power = slurm::queries::powerSavingIn(snapshot).value_or(slurm::queries::PowerSaving());
    QStringList starting;
    int usualSeconds = 0;
    for (const QString& name : slurm::hostsIn(run.nodeList)) {
        const slurm::Node* node = snapshot.node(name);
        if (node == nullptr) {
            return storyOf(run, {});
        }
        if (node->isAsleep()) {
            starting << name;
            usualSeconds = std::max(usualSeconds, power.groups.value(node->group()).startSeconds);
        }
    }
    if (starting.isEmpty()) {
        return "Its nodes are up, and Slurm launches it within 30 s.";
    }
    const QString usual = usualSeconds > 0 ? ", usually " + spanInWords(usualSeconds) : QString();
    const QString fault =
        power.cloudFault.isEmpty() ? QString() : " The head tries again after this: " + power.cloudFault;
    return "It waits for its nodes: starting " + slurm::briefHostList(starting) + usual + '.' + fault;
}

std::optional<double> costOf(const slurm::Run& run, const slurm::Snapshot& snapshot)
{
    const std::optional<slurm::queries::PowerSaving> power = slurm::queries::powerSavingIn(snapshot);
    if (!power || run.start == 0) {
        return std::nullopt;
    }
    const std::optional<double> perHour = pricePerHourOf(run, [&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        return node == nullptr
                   ? std::nullopt
                   : std::optional(store::PricedNode::of(*node, power->groups.value(node->group()).perHour));
    });
    return perHour ? std::optional(*perHour * static_cast<double>(run.elapsed) / 3600) : std::nullopt;
}

std::optional<double>
pricePerHourOf(const slurm::Run& run,
               const std::function<std::optional<store::PricedNode>(const QString&)>& nodeCalled)
{
    double perHour = 0;
    qint64 cpus = 0;
    qint64 memoryMb = 0;
    qint64 gpus = 0;
    for (const QString& name : slurm::hostsIn(run.nodeList)) {
        const std::optional<store::PricedNode> node = nodeCalled(name);
        if (!node) {
            return std::nullopt;
        }
        perHour += node->perHour;
        cpus += node->cpus;
        memoryMb += node->memoryMb;
        gpus += node->gpus;
    }
    if (perHour <= 0) {
        return std::nullopt;
    }
    const auto shareOf = [](qint64 part, qint64 whole) {
        return whole > 0 ? std::min(static_cast<double>(part) / static_cast<double>(whole), 1.0) : 0.0;
    };
    const double share =
        std::max({shareOf(run.cpus, cpus), shareOf(run.memoryMb, memoryMb), shareOf(run.gpus, gpus)});
    return perHour * share;
}

} // namespace hpcdeck::jobs
