#include "services/workflows/upkeep.h"

#include "services/backup/standing.h"
#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/credentials/fleet_renewal.h"
#include "services/deploy/access.h"
#include "services/deploy/busy_nodes.h"
#include "services/slurm/actions/impact.h"
#include "services/workflows/power.h"

#include <semaphore>

namespace hpcdeck::workflows {
namespace {

// It is never cancelled, as work that is cut short needs an operator. It gives no consent.
class Unattended : public Progress {
public:
    Unattended(bool agrees, std::function<void(const QString&)> log) : m_agrees(agrees), m_log(std::move(log))
    {
    }

    void warn(const QString& text) override { m_log(text); }
    Answer ask(const Question& question) override
    {
        const bool isRoutine =
            question.kind == Question::Kind::Review || question.kind == Question::Kind::Choice;
        return {m_agrees && isRoutine};
    }

private:
    bool m_agrees;
    std::function<void(const QString&)> m_log;
};

void setDrainedForExpiry(bool isDrained, const Cluster& cluster, Services& services)
{
    services.store.update(cluster.name,
                          [&](Cluster& stored) { stored.preferences.isDrainedForExpiry = isDrained; });
}

// Drains the nodes, and says whether jobs still run. Where Slurm cannot be asked, the stop decides.
bool awaitsJobs(const Cluster& cluster, Services& services)
{
    if (cluster.pending || cluster::statusOf(cluster) != cluster::Status::Ready) {
        return false;
    }
    const QStringList& nodes = cluster.deployment.spec.computeNodes();
    Progress unasked;
    deploy::AdminsSlurm admin(cluster, services, unasked);
    setDrainedForExpiry(true, cluster, services);
    try {
        return !slurm::jobsOn(nodes, *deploy::drainNodes(nodes, deploy::reasonOfStop, admin)).isEmpty();
    } catch (const Error&) {
        return false;
    }
}

// A cluster that was stopped meanwhile gets its nodes back when it starts.
void endDrainForExpiry(const Cluster& cluster, Services& services, Progress& progress)
{
    if (!cluster.deployment.stopped) {
        deploy::AdminsSlurm admin(cluster, services, progress);
        deploy::endOurDrains(cluster.deployment.spec.computeNodes(), admin);
    }
    setDrainedForExpiry(false, cluster, services);
}

} // namespace

bool Upkeep::attempt(const Cluster& cluster, const QString& kind, const QString& deed, bool agrees,
                     const std::function<void(Progress&)>& work)
{
    const bool isWaiting = m_failures.contains(kind) && !m_failures[kind].retry.hasExpired();
    const bool finishesStop = kind == "stop-failed" && cluster.pending.work == Work::Stop;
    if (isWaiting || (cluster.pending && !finishesStop) ||
        cluster::statusOf(cluster) == cluster::Status::Busy) {
        return false;
    }
    static std::counting_semaphore<> turns(3);
    turns.acquire();
    const auto release = qScopeGuard([] { turns.release(); });
    m_log(deed + '.');
    try {
        Unattended progress(agrees, m_log);
        work(progress);
        m_failures.remove(kind);
        return true;
    } catch (const Error& error) {
        const bool needsReview = error.kind() == Error::Kind::Cancelled;
        m_failures[kind] = {{Severity::Warning, cluster.name, deed + " has failed",
                             needsReview ? "Do it by hand." : error.advice(),
                             needsReview ? "Its plan needs a review." : error.cause(), kind},
                            QDeadlineTimer(std::chrono::hours(1))};
        return false;
    }
}

bool Upkeep::stopIfExpired(const Cluster& cluster)
{
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const QDateTime expiry = cluster.expiry();
    const bool canStop = cluster::can(cluster, cluster::Ability::Stop) || cluster.pending.work == Work::Stop;
    if (!expiry.isValid() || expiry > now || !canStop) {
        m_failures.remove("stop-failed");
        if (cluster.preferences.isDrainedForExpiry) {
            attempt(cluster, "resume-failed", "Resuming its nodes, as it no longer expires", false,
                    [&](Progress& progress) { endDrainForExpiry(cluster, m_services, progress); });
        }
        return false;
    }
    const bool isPastGrace = cluster.endOfGrace() <= now;
    if (!isPastGrace && awaitsJobs(cluster, m_services)) {
        return false;
    }
    return attempt(cluster, "stop-failed", "Stopping it at its expiry", true, [&](Progress& progress) {
        stop(cluster.name, isPastGrace ? "requeue" : "", m_services, progress);
        // Or it would be stopped again as soon as it is started.
        m_services.store.update(cluster.name, [](Cluster& stored) {
            stored.preferences.expires.clear();
            stored.preferences.isDrainedForExpiry = false;
        });
    });
}

void Upkeep::renewWhatIsDue(const Cluster& cluster)
{
    if (cluster.backupLag.since.isValid() && !store::Journal::isBusy(cluster.name)) {
        Progress unheard;
        backup::refresh(m_services, unheard);
    }
    QStringList what = cluster::credentialNames({"all"});
    if (cluster.preferences.unattendedMunge != "on") {
        what.removeAll("munge");
    }
    const QList<credentials::RotateRequest> due = credentials::renewalsOf({cluster}, what, true);
    if (due.isEmpty()) {
        m_failures.remove("renewal-failed");
        return;
    }
    const credentials::RotateRequest request{.name = cluster.name, .agreed = true, .what = due.first().what};
    attempt(cluster, "renewal-failed", "Renewing " + cluster::titleOfCredentials(request.what), false,
            [&](Progress& progress) {
                m_log(credentials::outcomeOf(credentials::rotate(request, m_services, progress)));
            });
}

bool Upkeep::catchUp(const Cluster& cluster, ssh::Connection& head)
{
    Progress unheard;
    const deploy::OutdatedNodes behind = deploy::OutdatedNodes::of(cluster, head, unheard);
    if (!behind.isWorthCatchingUp(cluster)) {
        m_failures.remove("update-failed");
        return false;
    }
    const auto work = [&](deploy::Operation& operation) {
        const QStringList left = deploy::catchUp(operation, behind);
        const auto isLeft = [&](const QString& node) { return left.contains(node); };
        if (std::any_of(behind.answering.begin(), behind.answering.end(), isLeft)) {
            throw Error("A node is reachable, but its keys and users could not be updated.", {},
                        "/var/log/hpc-access.log on the head tells why. Or replace the node.");
        }
    };
    return attempt(cluster, "update-failed", "Bringing nodes up to date", false, [&](Progress& progress) {
        deploy::Operation::run({.cluster = cluster.name, .operation = "update nodes"}, m_services, progress,
                               work);
    });
}

QList<Finding> Upkeep::failures() const
{
    QList<Finding> findings;
    for (const Failure& failure : m_failures) {
        findings << failure.finding;
    }
    return findings;
}

} // namespace hpcdeck::workflows
