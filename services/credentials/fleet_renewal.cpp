#include "services/credentials/fleet_renewal.h"

#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/credentials/rotate.h"

#include <QtConcurrent>

namespace hpcdeck::credentials {
namespace {

constexpr int renewalsAtOnce = 3;

// One cluster's share of the whole.
class Share : public Progress {
public:
    Share(QString cluster, Progress& whole, std::mutex& mutex)
        : m_cluster(std::move(cluster)), m_whole(whole), m_mutex(mutex)
    {
    }

    void warn(const QString& text) override
    {
        const std::scoped_lock lock(m_mutex);
        m_whole.warn(m_cluster + ": " + text);
    }
    bool cancelled() const override { return m_whole.cancelled(); }
    // One at a time. A plan that does more than renew is reviewed, though the whole was agreed to.
    Answer ask(const Question& question) override
    {
        const std::scoped_lock lock(m_mutex);
        return m_whole.ask(question);
    }

    void report(ResourceEvent::State state, int seconds)
    {
        const std::scoped_lock lock(m_mutex);
        m_whole.resource({m_cluster, state, seconds});
    }

private:
    QString m_cluster;
    Progress& m_whole;
    std::mutex& m_mutex;
};

Question reviewOfFleet(const QList<RotateRequest>& requests, const store::Store& store)
{
    QList<Change> changes;
    QStringList what;
    for (const RotateRequest& request : requests) {
        const QString titles = capitalised(cluster::titleOfCredentials(request.what).mid(4));
        changes << Change{store.cluster(request.name).name, Change::Action::Replace,
                          titles + " on " + request.name};
        what = cluster::credentialNames(what + request.what);
    }
    const QString noun = what == QStringList("password") ? "passwords" : "credentials";
    return {.title = "Renew the " + noun + " of " + counted(requests.size(), "cluster") + '?',
            .detail = effectsOf(what, requests.first().revoke),
            .changes = changes};
}

QList<Renewal> renewAsShare(RotateRequest request, Services& services, Share& share)
{
    QElapsedTimer clock;
    clock.start();
    share.report(ResourceEvent::State::Started, 0);
    QList<Renewal> renewals;
    request.agreed = true;
    try {
        share.throwIfCancelled();
        for (const Renewed& renewed : rotate(request, services, share)) {
            renewals << Renewal{request.name, renewed};
        }
    } catch (const Error& error) {
        for (const QString& name : std::as_const(request.what)) {
            renewals << Renewal{request.name, {name}, error};
        }
    }
    share.report(renewals.first().failure ? ResourceEvent::State::Failed : ResourceEvent::State::Done,
                 static_cast<int>(clock.elapsed() / 1000));
    return renewals;
}

} // namespace

QList<RotateRequest> renewalsOf(const QList<Cluster>& clusters, const QStringList& what, bool onlyDue)
{
    QList<RotateRequest> requests;
    for (const Cluster& cluster : clusters) {
        RotateRequest request{.name = cluster.name, .what = what};
        request.what.removeIf([&](const QString& name) {
            const cluster::Credential& credential = cluster::credentialCalled(name);
            return !credential.isOf(cluster) || cluster.deployment.stopped ||
                   (onlyDue && !credential.isDue(cluster));
        });
        if (!request.what.isEmpty()) {
            requests << request;
        }
    }
    return requests;
}

QList<Renewal> rotateFleet(const QList<RotateRequest>& requests, Services& services, Progress& progress)
{
    if (requests.isEmpty()) {
        return {};
    }
    const Question review = reviewOfFleet(requests, services.store);
    progress.require(review);
    progress.step("Renewing");
    progress.applying(review.changes);

    std::mutex mutex;
    const auto renew = [&](const RotateRequest& request) {
        Share share(request.name, progress, mutex);
        return renewAsShare(request, services, share);
    };
    QThreadPool pool;
    pool.setMaxThreadCount(renewalsAtOnce);
    QList<QFuture<QList<Renewal>>> running;
    for (const RotateRequest& request : requests) {
        running << QtConcurrent::run(&pool, renew, request);
    }
    pool.waitForDone();
    QList<Renewal> renewals;
    for (const QFuture<QList<Renewal>>& future : running) {
        renewals << future.result();
    }
    return renewals;
}

} // namespace hpcdeck::credentials
