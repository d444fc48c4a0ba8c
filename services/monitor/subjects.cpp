#include "services/monitor/subjects.h"

#include "services/slurm/health.h"

namespace hpcdeck::monitor {

QStringList subjectsOf(const Finding& finding)
{
    return finding.nodes.isEmpty() ? QStringList(finding.subject) : finding.nodes;
}

std::optional<Finding> partOf(const Finding& finding, const std::function<bool(const QString&)>& wanted)
{
    QStringList subjects = subjectsOf(finding);
    if (subjects.removeIf(std::not_fn(wanted)) == 0) {
        return finding;
    }
    if (subjects.isEmpty()) {
        return std::nullopt;
    }
    Finding part = finding;
    part.message = finding.message.section(": ", 1);
    // The evidence is about the first node.
    if (subjects.first() != finding.nodes.first()) {
        part.evidence.clear();
    }
    return slurm::aboutNodes(part, subjects);
}

} // namespace hpcdeck::monitor
