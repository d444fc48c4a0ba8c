#include "services/workflows/finish_renewal.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/log.h"
#include "services/credentials/rotate.h"

namespace hpcdeck::workflows {
namespace {

// A renewal refuses any plan but its own, so its review needs nobody. It gives no consent.
class AgreedRenewal : public Progress {
public:
    explicit AgreedRenewal(Progress& outer) : m_outer(outer) {}

    void step(const QString& text) override { m_outer.step(text); }
    void warn(const QString& text) override { m_outer.warn(text); }
    bool cancelled() const override { return m_outer.cancelled(); }
    Answer ask(const Question& question) override { return {question.kind == Question::Kind::Review}; }

private:
    Progress& m_outer;
};

// Another module's renewal is a whole apply, which a person must review.
bool hasRenewalToFinish(const Cluster& cluster)
{
    return cluster.pending.work == Work::Rotate && cluster::can(cluster, cluster::Ability::ProveRenewal);
}

} // namespace

bool RenewalRetry::isDue(const Cluster& cluster, cluster::Status status)
{
    if (!hasRenewalToFinish(cluster)) {
        *this = {};
        return false;
    }
    return m_next.hasExpired() && status != cluster::Status::Busy;
}

void RenewalRetry::noteAttempt()
{
    m_next.setRemainingTime(std::chrono::minutes(1 << std::min(m_attempts++, 6)));
}

bool canFinishRenewal(const Cluster& cluster, Services& services)
{
    try {
        Progress unasked;
        services.vault(cluster).requireWritable({cluster.credentialsRef, cluster.adminRef});
        ssh::requireSshServer(cluster::headOf(cluster), unasked);
        return true;
    } catch (const Error& error) {
        qCDebug(logs::deploy) << "the renewal of" << cluster.name << "must wait:" << error.summary();
        return false;
    }
}

void finishRenewal(const QString& name, Services& services, Progress& progress)
{
    AgreedRenewal agreed(progress);
    const store::JournalEntry entry{
        .cluster = name, .operation = "recover", .detail = "the interrupted renewal"};
    deploy::Operation::run(entry, services, agreed, [](deploy::Operation& operation) {
        if (hasRenewalToFinish(operation.cluster)) {
            credentials::completeRenewal(operation);
        }
    });
}

} // namespace hpcdeck::workflows
