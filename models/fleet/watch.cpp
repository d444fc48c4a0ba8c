#include "models/fleet/watch.h"

#include "models/tasks/background.h"
#include "services/cluster/login.h"
#include "services/core/log.h"
#include "services/monitor/entry_findings.h"

namespace hpcdeck::fleet {
namespace {

Error noLongerWatched()
{
    return {"The command was not sent.", "The cluster's connection was closed first.", "Try again."};
}

} // namespace

Watch::Watch(Cluster cluster, Services& services, const std::shared_ptr<ssh::Keyring>& keyring,
             std::shared_ptr<slurm::Slurm> connected)
    : m_refresher(services, keyring ? keyring : std::make_shared<ssh::Keyring>(cluster.access.hostKeys),
                  std::move(connected)),
      m_services(services), m_request{std::move(cluster)}
{
    connect(&m_prompt, &tasks::Prompt::changed, this, &Watch::changed);
    connect(&m_prompt, &tasks::Prompt::changed, this, &Watch::standingChanged);
    m_thread = std::jthread([this] { loop(); });
}

Watch::~Watch()
{
    stop();
    join();
}

void Watch::join()
{
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void Watch::stop()
{
    const std::scoped_lock lock(m_mutex);
    m_stopping = true;
    m_wakeUp.ring();
}

void Watch::setCluster(const Cluster& cluster)
{
    const std::scoped_lock lock(m_mutex);
    if (cluster::connectionTerms(cluster) != cluster::connectionTerms(m_request.cluster)) {
        m_request.reconnect = true;
        m_request.now = true;
    }
    if (m_request.now || cluster.preferences.refreshSeconds != m_request.cluster.preferences.refreshSeconds) {
        m_wakeUp.ring();
    }
    m_request.cluster = cluster;
}

void Watch::setAttention(monitor::Attention attention, const slurm::Queries& wanted)
{
    const auto isUnanswered = [this](const slurm::Query* query) {
        return !m_view || !m_view->snapshot->results.contains(query);
    };
    const bool hasRefreshed = m_view && !m_view->isRemembered;
    const std::scoped_lock lock(m_mutex);
    // Opening a view is no request to try a refused password again.
    if (!m_failure && hasRefreshed && std::any_of(wanted.begin(), wanted.end(), isUnanswered)) {
        m_request.now = true;
    }
    m_request.attention = attention;
    m_request.queries = wanted;
    m_wakeUp.ring();
}

void Watch::refreshNow()
{
    const std::scoped_lock lock(m_mutex);
    m_request.now = true;
    m_request.everything = true;
    m_wakeUp.ring();
}

void Watch::borrow(const QueuedAction::Use& use, const Progress& progress)
{
    const auto request = std::make_shared<QueuedAction>(QueuedAction{use});
    std::future<void> done = request->done.get_future();
    {
        const std::scoped_lock lock(m_mutex);
        if (m_stopping) {
            throw noLongerWatched();
        }
        m_actions.add(request);
        m_wakeUp.ring();
    }
    while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        if (progress.cancelled() && m_actions.withdraw(request)) {
            throw Error::cancelled();
        }
    }
    done.get();
}

Watch::RefreshRequest Watch::currentRequest()
{
    const std::scoped_lock lock(m_mutex);
    return m_request;
}

void Watch::loop()
{
    useStore([this] {
        if (const monitor::SharedView remembered = m_refresher.remembered(currentRequest().cluster)) {
            publish(remembered);
        }
    });
    while (const std::optional<RefreshRequest> request = awaitTurn()) {
        takeTurn(*request);
    }
    m_actions.refuse(noLongerWatched());
    m_backgroundQueries->close(noLongerWatched());
    m_lookAtJobs.waitForFinished();
    m_refresher.disconnect();
}

std::optional<Watch::RefreshRequest> Watch::awaitTurn()
{
    for (m_wakeUp.clear(); !m_stopping; m_wakeUp.clear()) {
        serveBackgroundQueries();
        const RefreshRequest request = currentRequest();
        if (!request.now && m_record.failure && m_record.failure->isFinal()) {
            // An action is no request to try a refused password again.
            m_actions.refuse(*m_record.failure);
            m_wakeUp.wait(std::chrono::hours(1));
            continue;
        }
        const std::chrono::milliseconds left = timeToNextTurn(request);
        if (left.count() <= 0 || !idle(left, request)) {
            const std::scoped_lock lock(m_mutex);
            return std::exchange(m_request,
                                 {m_request.cluster, m_request.queries, m_request.attention, false});
        }
    }
    return std::nullopt;
}

std::chrono::milliseconds Watch::timeToNextTurn(const RefreshRequest& request) const
{
    if (request.now || !m_actions.isEmpty()) {
        return {};
    }
    const std::chrono::seconds inUse(request.cluster.preferences.refreshSeconds);
    const monitor::Pace pace{request.attention, inUse, m_record.took, m_record.failures};
    const std::chrono::milliseconds pause = monitor::pauseBeforeRefresh(pace);
    const Clock::time_point due =
        m_record.ended + monitor::pauseToWholeSecond(pause, m_record.endedByTheClock);
    return std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now());
}

bool Watch::idle(std::chrono::milliseconds longest, const RefreshRequest& request)
{
    ssh::Shell* shell = m_refresher.shell();
    if (shell == nullptr) {
        m_wakeUp.wait(longest);
        return true;
    }
    try {
        // A background query's answer may have come in together with something else.
        const std::chrono::milliseconds wait =
            m_backgroundQueries->isBusy() ? std::min(longest, std::chrono::milliseconds(50)) : longest;
        return shell->idle(wait, m_wakeUp.descriptor(), monitor::quietBeforeEcho(request.attention));
    } catch (const Error& error) {
        m_refresher.disconnect();
        // A refresh that it has cut short has told already.
        if (!m_record.failure) {
            fail(error, request.cluster);
        }
        return true;
    }
}

void Watch::warn(const QString& text)
{
    const ssh::Shell* shell = m_refresher.shell();
    if (shell != nullptr && text == ssh::goneSilent(shell->connection().endpoint())) {
        publish(Error(text, {}, "Check the network."));
        // The next refresh takes that back.
        const std::scoped_lock lock(m_mutex);
        m_request.now = true;
    }
}

slurm::Slurm& Watch::connectFor(const RefreshRequest& request)
{
    if (request.reconnect) {
        m_refresher.disconnect();
    }
    try {
        return m_refresher.connect(request.cluster, *this);
    } catch (const Error& error) {
        m_actions.refuse(m_stopping ? noLongerWatched() : error);
        throw;
    }
}

void Watch::takeTurn(const RefreshRequest& request)
{
    Clock::time_point started = Clock::now();
    try {
        slurm::Slurm& slurm = connectFor(request);
        if (request.everything || !m_actions.isEmpty()) {
            m_refresher.askEverything();
        }
        m_actions.serve(slurm);
        started = Clock::now();
        monitor::SharedView shown;
        const auto show = [&](const monitor::SharedView& view) {
            publish(shown = view);
            m_record = {.ended = Clock::now(), .endedByTheClock = QTime::currentTime()};
            return true;
        };
        const auto lookAtJobs = [&] { followEndedJobs(request.cluster); };
        if (const monitor::SharedView last =
                m_refresher.takeTurn(request.cluster, {request.queries, show, lookAtJobs}, *this);
            last != shown) {
            publish(last);
        }
    } catch (const Error& error) {
        // That Slurm is missing is final for any other cluster.
        const bool passes = monitor::isDueToSetUp(error, request.cluster);
        fail(passes ? Error(error.summary(), error.why(), error.advice()).about(error.topic()) : error,
             request.cluster);
    }
    m_record.took = std::chrono::duration_cast<std::chrono::milliseconds>(m_record.ended - started);
}

void Watch::serveBackgroundQueries()
{
    if (m_refresher.slurm()) {
        m_backgroundQueries->serve(m_refresher.slurm(), *this);
    } else if (m_record.failure) {
        m_backgroundQueries->refuse(*m_record.failure);
    }
}

void Watch::followEndedJobs(const Cluster& cluster)
{
    m_lookAtJobs = QtConcurrent::run(tasks::quietPool(), [this, cluster] {
        Progress unheard;
        m_refresher.jobs().look({cluster, m_services, m_backgroundQueries.get(), unheard});
    });
}

void Watch::fail(const Error& error, const Cluster& cluster)
{
    qCDebug(logs::monitor) << cluster.name << error.summary();
    m_record.ended = Clock::now();
    m_record.failure = error;
    ++m_record.failures;
    publish(error);
    if (error.kind() != Error::Kind::Cancelled) {
        useStore([&] { m_refresher.recordFailure(cluster, error); });
    }
}

void Watch::useStore(const std::function<void()>& work)
{
    try {
        work();
    } catch (const Error& error) {
        qCWarning(logs::monitor).noquote() << error.cause();
    }
}

void Watch::publish(const Error& failure)
{
    QMetaObject::invokeMethod(this, [this, failure] {
        m_failure = failure;
        Q_EMIT changed();
        Q_EMIT standingChanged();
    });
}

void Watch::publish(const monitor::SharedView& view)
{
    QMetaObject::invokeMethod(this, [this, view] {
        const bool wasLive = m_view && !m_view->isRemembered && !m_failure;
        const bool standsAsBefore = wasLive && m_view->findings.size() == view->findings.size();
        m_view = view;
        m_failure.reset();
        Q_EMIT changed();
        if (!standsAsBefore) {
            Q_EMIT standingChanged();
        }
        if (!view->nodesTurnedBad.isEmpty()) {
            const slurm::Node& first = *view->snapshot->node(view->nodesTurnedBad.first());
            const QString reason = first.reason.isEmpty() ? QString() : ": " + first.reason;
            Q_EMIT nodesTurnedBad(view->nodesTurnedBad, nameOf(first.condition) + reason);
        }
    });
}

} // namespace hpcdeck::fleet
