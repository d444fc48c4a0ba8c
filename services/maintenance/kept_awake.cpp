#include "services/maintenance/kept_awake.h"

#include "services/core/log.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QUuid>

namespace hpcdeck::maintenance {

KeptAwake::KeptAwake(const Cluster& cluster, NodeShells& shells, std::chrono::seconds longestStep)
    : m_elastic(cluster.deployment.spec.elasticNodes()), m_shells(shells), m_longestStep(longestStep),
      m_name(QUuid::createUuid().toString(QUuid::Id128))
{
}

KeptAwake::~KeptAwake()
{
    try {
        keep({});
    } catch (const Error& error) {
        qCDebug(logs::tasks) << "the nodes stay on until their time is up:" << error.summary();
    }
}

void KeptAwake::keep(QStringList nodes)
{
    using namespace std::chrono_literals;
    nodes.removeIf([this](const QString& node) { return !m_elastic.contains(node); });
    if (nodes == m_kept && (nodes.isEmpty() || !m_renewal.hasExpired())) {
        return;
    }
    const QString seconds = QString::number((m_longestStep + 10min).count());
    const QString command =
        shellCommand(QStringList{"sudo", "-n", "hpc-power", "keep", m_name, seconds} + nodes);
    const NodeAnswer answer = m_shells.run({"head"}, command, {.time = 6min}).first();
    if (!answer.ok()) {
        throw Error("The head cannot keep " + slurm::briefHostList(nodes) + " on.", answer.failure(),
                    "Read /var/log/hpc-power.log there.");
    }
    m_kept = nodes;
    m_renewal.setRemainingTime(5min);
}

QStringList sleepingOf(QStringList nodes, const Cluster& cluster, const slurm::Snapshot& now)
{
    nodes.removeIf([&](const QString& name) {
        return !cluster.deployment.spec.isElastic(name) || now.node(name) == nullptr ||
               !now.node(name)->isAsleep();
    });
    return nodes;
}

void offerToWake(const QStringList& sleeping, Question& review)
{
    review.warnings << slurm::briefHostList(sleeping) +
                           " is off. It is woken for this, and billed meanwhile, unless you leave it off "
                           "(--no-wake).";
    review.choices << Choice{leaveAsleep, "Leave " + counted(sleeping.size(), "node") + " off"};
}

} // namespace hpcdeck::maintenance
