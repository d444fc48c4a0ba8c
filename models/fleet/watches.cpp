#include "models/fleet/watches.h"

#include "models/tasks/background.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::fleet {
namespace {

// A task may be the last to let go of a watch, on another thread.
void deleteOnItsThread(Watch* watch)
{
    if (watch->thread() == QThread::currentThread()) {
        delete watch;
    } else {
        watch->deleteLater();
    }
}

} // namespace

Watches::Watches(Services& services) : m_services(services)
{
    m_sinceTouch.setSingleShot(true);
    m_sinceTouch.callOnTimeout(this, &Watches::tellAll);
    m_sinceTouch.start(std::chrono::minutes(5));
}

void Watches::follow(const QList<Summary>& clusters)
{
    const qsizetype before = m_watched.size();
    QHash<QString, const Summary*> reachable;
    for (const Summary& summary : clusters) {
        if (!summary.cluster.access.host.isEmpty() && !summary.cluster.deployment.stopped) {
            reachable[summary.cluster.name] = &summary;
        }
    }
    for (const QString& name : m_watched.keys()) {
        const Summary* now = reachable.value(name);
        if (now == nullptr || now->cluster.created != m_watched[name].created) {
            end(name);
        }
    }
    for (const Summary* summary : std::as_const(reachable)) {
        const QString& name = summary->cluster.name;
        if (m_watched.contains(name)) {
            update(m_watched[name], *summary);
        } else if (!m_heldBack.contains(name)) {
            start(*summary);
        }
    }
    if (m_watched.size() != before) {
        tellAll();
    }
}

void Watches::start(const Summary& summary)
{
    const QString& name = summary.cluster.name;
    const Login login = m_logins.take(name);
    const std::shared_ptr<Watch> watch(new Watch(summary.cluster, m_services, login.keyring, login.slurm),
                                       deleteOnItsThread);
    tellAttention(name, *watch);
    if (m_unattended) {
        watch->prompt().leaveUnattended();
    }
    connect(watch.get(), &Watch::changed, this, [this, name] {
        if (name == m_shown) {
            Q_EMIT changed();
        }
    });
    // The figures of the others reach the screen together, when the list of clusters is next read.
    connect(watch.get(), &Watch::standingChanged, this, [this, name] {
        if (name != m_shown) {
            Q_EMIT changed();
        }
    });
    connect(watch.get(), &Watch::nodesTurnedBad, this,
            [this, name](const QStringList& nodes, const QString& why) {
                const QString title = name + ": " + counted(nodes.size(), "node") + " out of service";
                Q_EMIT notice(title, printable(slurm::briefHostList(nodes) + ", " + why));
            });
    m_watched[name] = {watch, summary.cluster.created, summary.status};
}

void Watches::update(Watched& watched, const Summary& summary)
{
    watched.watch->setCluster(summary.cluster);
    if (summary.status == cluster::Status::Ready && watched.status != summary.status) {
        watched.watch->refreshNow();
    }
    watched.status = summary.status;
}

void Watches::end(const QString& name)
{
    std::shared_ptr<Watch> leaving = m_watched.take(name).watch;
    leaving->stop();
    tasks::waitingPool()->start([leaving = std::move(leaving)] { leaving->join(); });
}

void Watches::tellAttention(const QString& name, Watch& watch) const
{
    using monitor::Attention;
    if (!m_visible) {
        watch.setAttention(Attention::Hidden, name == m_shown ? m_wanted : slurm::Queries());
    } else if (name != m_shown) {
        watch.setAttention(monitor::attentionOffScreen(m_watched.size()));
    } else {
        watch.setAttention(m_sinceTouch.isActive() ? Attention::InUse : Attention::Untouched, m_wanted);
    }
}

void Watches::tellAll() const
{
    for (auto it = m_watched.cbegin(); it != m_watched.cend(); ++it) {
        tellAttention(it.key(), *it->watch);
    }
}

void Watches::setShown(const QString& name, const slurm::Queries& wanted)
{
    // A view that is no table shows the figures of these.
    const slurm::Queries figures{&slurm::queries::nodes(), &slurm::queries::jobs()};
    const slurm::Queries needed = wanted.isEmpty() ? figures : wanted;
    if (name != m_shown || needed != m_wanted) {
        m_shown = name;
        m_wanted = needed;
        tellAll();
    }
}

void Watches::setVisible(bool visible)
{
    if (std::exchange(m_visible, visible) != visible) {
        m_sinceTouch.start();
        tellAll();
    }
}

void Watches::touch()
{
    const bool wasInUse = m_sinceTouch.isActive();
    m_sinceTouch.start();
    if (!wasInUse) {
        tellAll();
    }
}

void Watches::leaveUnattended()
{
    m_unattended = true;
    for (const Watched& watched : m_watched.values()) {
        watched.watch->prompt().leaveUnattended();
    }
}

void Watches::stopAll()
{
    for (const Watched& watched : std::as_const(m_watched)) {
        watched.watch->stop();
    }
}

void Watches::holdBack(const QString& name)
{
    m_heldBack << name;
}

void Watches::handOver(const QString& name, const std::shared_ptr<ssh::Keyring>& keyring,
                       const std::shared_ptr<slurm::Slurm>& slurm)
{
    QMetaObject::invokeMethod(this, [this, name, login = Login{keyring, slurm}] { m_logins[name] = login; });
}

void Watches::release(const QString& name)
{
    m_heldBack.remove(name);
}

} // namespace hpcdeck::fleet
