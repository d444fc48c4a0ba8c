#include "services/credentials/fleet_renewal.h"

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

} // namespace

QStringList renewableClusters(const store::Store& store, bool onlyDue)
{
    QStringList names;
    for (const Cluster& cluster : store.clusters()) {
        const bool isWanted = onlyDue ? cluster.isRenewalDue() : !cluster.deployment.stopped;
        if (isWanted && cluster::can(cluster, cluster::Ability::Renew)) {
            names << cluster.name;
        }
    }
    return names;
}

QList<Renewal> rotateFleet(const QStringList& names, bool revoke, Services& with, Progress& progress)
{
    QList<Change> changes;
    for (const QString& name : names) {
        changes << Change{with.store.cluster(name).name, Change::Action::Replace,
                          "Consumer's password on " + name};
    }
    if (names.isEmpty()) {
        return {};
    }
    progress.require({.title = "Renew the passwords of " + counted(names.size(), "cluster") + '?',
                      .detail = revoke ? "The consumers' SSH keys are removed too, and their logins ended."
                                       : "Open logins and running jobs go on.",
                      .changes = changes});
    progress.step("Renewing");
    progress.applying(changes);

    std::mutex mutex;
    const auto renew = [&](const QString& name) {
        Share share(name, progress, mutex);
        Renewal renewal{name};
        QElapsedTimer clock;
        clock.start();
        share.report(ResourceEvent::State::Started, 0);
        try {
            share.throwIfCancelled();
            renewal.version = rotate({name, revoke, true}, with, share);
        } catch (const Error& error) {
            renewal.failure = error;
        }
        share.report(renewal.failure ? ResourceEvent::State::Failed : ResourceEvent::State::Done,
                     static_cast<int>(clock.elapsed() / 1000));
        return renewal;
    };
    QThreadPool pool;
    pool.setMaxThreadCount(renewalsAtOnce);
    QList<QFuture<Renewal>> running;
    for (const QString& name : names) {
        running << QtConcurrent::run(&pool, renew, name);
    }
    pool.waitForDone();
    QList<Renewal> renewals;
    for (const QFuture<Renewal>& future : running) {
        renewals << future.result();
    }
    return renewals;
}

} // namespace hpcdeck::credentials
