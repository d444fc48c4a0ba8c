#include "models/fleet/watch.h"

#include "models/tasks/background.h"
#include "services/cluster/login.h"
#include "services/core/log.h"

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
      m_services(services), m_wishes{std::move(cluster)}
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
    if (cluster::connectionTerms(cluster) != cluster::connectionTerms(m_wishes.cluster)) {
        m_wishes.reconnect = true;
        m_wishes.now = true;
    }
    if (m_wishes.now || cluster.preferences.refreshSeconds != m_wishes.cluster.preferences.refreshSeconds) {
        m_wakeUp.ring();
    }
    m_wishes.cluster = cluster;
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
        m_wishes.now = true;
    }
    m_wishes.attention = attention;
    m_wishes.queries = wanted;
    m_wakeUp.ring();
}

void Watch::refreshNow()
{
    const std::scoped_lock lock(m_mutex);
    m_wishes.now = true;
    m_wishes.everything = true;
    m_wakeUp.ring();
}

void Watch::borrow(const Borrowers::Use& use, const Progress& progress)
{
    const auto request = std::make_shared<Borrowers::Request>(Borrowers::Request{use});
    std::future<void> done = request->done.get_future();
    {
        const std::scoped_lock lock(m_mutex);
        if (m_stopping) {
            throw noLongerWatched();
        }
        m_borrowers.add(request);
        m_wakeUp.ring();
    }
    while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        if (progress.cancelled() && m_borrowers.withdraw(request)) {
            throw Error::cancelled();
        }
    }
    done.get();
}

Watch::Wishes Watch::currentWishes()
{
    const std::scoped_lock lock(m_mutex);
    return m_wishes;
}

void Watch::loop()
{
    useStore([this] {
        if (const monitor::SharedView remembered = m_refresher.remembered(currentWishes().cluster)) {
            publish(remembered);
        }
    });
    while (const std::optional<Wishes> wishes = awaitTurn()) {
        takeTurn(*wishes);
    }
    m_borrowers.refuse(noLongerWatched());
    m_errands->close(noLongerWatched());
    m_lookAtJobs.waitForFinished();
    m_refresher.disconnect();
}

std::optional<Watch::Wishes> Watch::awaitTurn()
{
    for (m_wakeUp.clear(); !m_stopping; m_wakeUp.clear()) {
        serveErrands();
        const Wishes wishes = currentWishes();
        if (!wishes.now && m_record.failure && m_record.failure->isFinal()) {
            // An action is no request to try a refused password again.
            m_borrowers.refuse(*m_record.failure);
            m_wakeUp.wait(std::chrono::hours(1));
            continue;
        }
        const std::chrono::milliseconds left = timeToNextTurn(wishes);
        if (left.count() <= 0 || !idle(left, wishes)) {
            const std::scoped_lock lock(m_mutex);
            return std::exchange(m_wishes, {m_wishes.cluster, m_wishes.queries, m_wishes.attention, false});
        }
    }
    return std::nullopt;
}

std::chrono::milliseconds Watch::timeToNextTurn(const Wishes& wishes) const
{
    if (wishes.now || !m_borrowers.isEmpty()) {
        return {};
    }
    const std::chrono::seconds inUse(wishes.cluster.preferences.refreshSeconds);
    const monitor::Pace pace{wishes.attention, inUse, m_record.took, m_record.failures};
    const std::chrono::milliseconds pause = monitor::pauseBeforeRefresh(pace);
    const Clock::time_point due =
        m_record.ended + monitor::pauseToWholeSecond(pause, m_record.endedByTheClock);
    return std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now());
}

bool Watch::idle(std::chrono::milliseconds longest, const Wishes& wishes)
{
    ssh::Shell* shell = m_refresher.shell();
    if (shell == nullptr) {
        m_wakeUp.wait(longest);
        return true;
    }
    try {
        // An errand's answer may have come in together with something else.
        const std::chrono::milliseconds wait =
            m_errands->isBusy() ? std::min(longest, std::chrono::milliseconds(50)) : longest;
        return shell->idle(wait, m_wakeUp.descriptor(), monitor::quietBeforeEcho(wishes.attention));
    } catch (const Error& error) {
        m_refresher.disconnect();
        // A refresh that it has cut short has told already.
        if (!m_record.failure) {
            fail(error, wishes.cluster);
        }
        return true;
    }
}

void Watch::warn(const QString& text)
{
    const ssh::Shell* shell = m_refresher.shell();
    if (shell != nullptr && shell->isSilent()) {
        publish(Error(text, {}, "Check the network."));
    }
}

slurm::Slurm& Watch::connectFor(const Wishes& wishes)
{
    if (wishes.reconnect) {
        m_refresher.disconnect();
    }
    try {
        return m_refresher.connect(wishes.cluster, *this);
    } catch (const Error& error) {
        m_borrowers.refuse(m_stopping ? noLongerWatched() : error);
        throw;
    }
}

void Watch::takeTurn(const Wishes& wishes)
{
    Clock::time_point started = Clock::now();
    try {
        slurm::Slurm& slurm = connectFor(wishes);
        if (wishes.everything || !m_borrowers.isEmpty()) {
            m_refresher.askEverything();
        }
        m_borrowers.serve(slurm);
        started = Clock::now();
        const monitor::SharedView view = m_refresher.refresh(wishes.cluster, wishes.queries, *this);
        publish(view);
        followEndedJobs(*view->snapshot, wishes.cluster);
        m_record = {.ended = Clock::now(), .endedByTheClock = QTime::currentTime()};
        useStore([&] {
            if (const monitor::SharedView withHistory = m_refresher.record(wishes.cluster)) {
                publish(withHistory);
            }
        });
    } catch (const Error& error) {
        fail(error, wishes.cluster);
    }
    m_record.took = std::chrono::duration_cast<std::chrono::milliseconds>(m_record.ended - started);
}

void Watch::serveErrands()
{
    if (m_refresher.slurm()) {
        m_errands->serve(m_refresher.slurm(), *this);
    } else if (m_record.failure) {
        m_errands->refuse(*m_record.failure);
    }
}

void Watch::followEndedJobs(const slurm::Snapshot& snapshot, const Cluster& cluster)
{
    if (m_refresher.jobs().takeTurn(snapshot)) {
        m_lookAtJobs = QtConcurrent::run(tasks::quietPool(), [this, cluster] {
            Progress unheard;
            m_refresher.jobs().look({cluster, m_services, m_errands.get(), unheard});
        });
    }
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
