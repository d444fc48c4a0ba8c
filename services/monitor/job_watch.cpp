#include "services/monitor/job_watch.h"

#include "services/core/log.h"
#include "services/jobs/failing_nodes.h"
#include "services/jobs/history.h"
#include "services/jobs/runaways.h"
#include "services/slurm/queries/statistics.h"

namespace hpcdeck::monitor {

bool JobWatch::takeTurn(const slurm::Snapshot& snapshot)
{
    const QList<slurm::queries::Statistics> statistics = snapshot.rows(slurm::queries::statistics());
    const qint64 activity = statistics.isEmpty() ? -1 : statistics.first().activity();
    const std::scoped_lock lock(m_mutex);
    const bool hasChanged = statistics.isEmpty() || activity != m_activity.value_or(activity);
    if (m_isLooking || !m_soonest.hasExpired() ||
        !(hasChanged || m_owesLook || m_failure || !m_runaways.isEmpty() || m_latest.hasExpired())) {
        return false;
    }
    // The database hears of a job a little after the controller has counted it.
    m_owesLook = hasChanged && m_hasAccounting;
    m_activity = activity;
    m_isLooking = true;
    return true;
}

void JobWatch::look(const jobs::Reader& reader)
{
    const qint64 now = QDateTime::currentSecsSinceEpoch();
    std::optional<jobs::History> history;
    QList<Finding> failingNodes;
    std::optional<QList<slurm::Run>> runaways;
    try {
        history = jobs::readHistory({now - jobs::secondsOfEvidence, now + jobs::secondsOfEvidence}, reader);
        failingNodes = jobs::findFailingNodes(history->runs);
        if (!history->source.hasAccounting) {
            runaways.emplace();
        } else if (!history->failure && m_nextSearchForRunaways.hasExpired()) {
            runaways = jobs::findRunaways(history->now, reader);
            // They are rare, but the finding should end soon after they are corrected.
            m_nextSearchForRunaways.setRemainingTime(std::chrono::minutes(runaways->isEmpty() ? 55 : 5));
        }
    } catch (const Error& error) {
        qCDebug(logs::monitor) << reader.cluster.name << error.summary();
    }

    const std::scoped_lock lock(m_mutex);
    if (history) {
        m_failingNodes = failingNodes;
        m_failure = history->failure;
        m_hasAccounting = history->source.hasAccounting;
    }
    m_runaways = runaways.value_or(m_runaways);
    m_isLooking = false;
    m_soonest.setRemainingTime(std::chrono::minutes(1));
    m_latest.setRemainingTime(std::chrono::hours(1));
}

QList<Finding> JobWatch::findingsIn(const slurm::Snapshot& snapshot) const
{
    const std::scoped_lock lock(m_mutex);
    QList<Finding> findings = m_failingNodes;
    // One that is out of service has a finding of its own, and takes no more jobs.
    findings.removeIf([&](const Finding& finding) {
        const slurm::Node* node = snapshot.node(finding.nodes.first());
        return node == nullptr || node->isBad();
    });

    if (!m_runaways.isEmpty()) {
        findings << jobs::findingOfRunaways(m_runaways);
    }
    if (m_failure && m_failure->topic() == Error::Topic::Accounting) {
        // Some sites keep only their login hosts from the database.
        const bool recordsWait = snapshot.rows(slurm::queries::statistics()).value(0).accountingQueue() > 0;
        findings << Finding{recordsWait ? Severity::Warning : Severity::Info,
                            "slurmdbd",
                            m_failure->summary(),
                            m_failure->advice(),
                            m_failure->why(),
                            "accounting"};
    }
    return findings;
}

bool JobWatch::hasAccounting() const
{
    const std::scoped_lock lock(m_mutex);
    return m_hasAccounting;
}

} // namespace hpcdeck::monitor
