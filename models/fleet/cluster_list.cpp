#include "models/fleet/cluster_list.h"

#include "models/tasks/background.h"

namespace hpcdeck::fleet {
namespace {

// A large fleet costs more to read and to draw, so it is read less often.
std::chrono::milliseconds pauseBetweenReads(qsizetype clusters)
{
    using namespace std::chrono_literals;
    return std::clamp<std::chrono::milliseconds>(100ms * clusters, 2s, 10s);
}

} // namespace

ClusterList::ClusterList(Services& services) : m_services(services)
{
    m_poll.callOnTimeout(this, &ClusterList::reload);
    reload();
}

// One at a time: what is asked for meanwhile is done once, afterwards.
void ClusterList::reload()
{
    m_loadAgain = m_loading;
    if (m_loading) {
        return;
    }
    m_loading = true;
    const auto read = [&services = m_services] { return storedSummaries(services.store); };
    const auto done = [this](const QList<Summary>& stored) {
        m_all = stored;
        finishLoading(std::nullopt);
    };
    tasks::inBackground(this, read, done, [this](const Error& error) { finishLoading(error); });
}

void ClusterList::finishLoading(const std::optional<Error>& failure)
{
    m_failure = failure;
    m_loaded = true;
    m_loading = false;
    m_poll.start(pauseBetweenReads(m_all.size()));
    if (m_loadAgain) {
        reload();
    }
    Q_EMIT loaded();
}

std::optional<Summary> ClusterList::find(const QString& name) const
{
    for (const Summary& summary : m_all) {
        if (summary.cluster.name == name) {
            return summary;
        }
    }
    return std::nullopt;
}

} // namespace hpcdeck::fleet
