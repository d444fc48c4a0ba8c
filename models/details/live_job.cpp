#include "models/details/live_job.h"

namespace hpcdeck::details {
namespace {

QStringList statesIn(const jobs::FromController& told)
{
    QStringList states;
    for (const slurm::Remembered& job : told.jobs) {
        states << job.run.state;
    }
    return states;
}

} // namespace

void LiveJob::open(const QString& key)
{
    m_key = key.trimmed();
    m_name.reset();
    m_controller.reset();
    m_records.reset();
    for (tasks::Poll* poll : {&m_controllerPoll, &m_recordsPoll, &m_composing}) {
        poll->reset();
    }
    try {
        m_name = jobs::JobName::of(key);
        showAbsence("Asking Slurm…");
        refresh();
    } catch (const Error& error) {
        showAbsence(error.sentence());
    }
}

void LiveJob::showAbsence(const QString& text)
{
    m_jobRecord.reset();
    m_details = {.title = "Job " + m_key.section('@', 0, 0).left(40), .story = text};
    Q_EMIT changed();
}

// The database hears of an end a little after the controller.
bool LiveJob::areRecordsFinal() const
{
    constexpr qint64 secondsToSettle = 30;
    if (!m_jobRecord || !m_jobRecord->hasEnded() || !m_records || m_records->failure) {
        return false;
    }
    const QList<slurm::Run> runs = m_jobRecord->run ? QList{*m_jobRecord->run} : m_jobRecord->tasks;
    return std::all_of(runs.begin(), runs.end(),
                       [&](const slurm::Run& run) { return m_recordsTime - run.end > secondsToSettle; });
}

void LiveJob::refresh()
{
    const std::optional<fleet::Summary> summary = m_fleet.summary(m_cluster);
    if (!m_name || !summary || areRecordsFinal()) {
        return;
    }
    if (m_controllerPoll.isDue()) {
        askController(summary->cluster);
    }
    if (m_controller && m_recordsPoll.isDue()) {
        askRecords(summary->cluster);
    }
}

void LiveJob::askController(const Cluster& cluster)
{
    const auto work = [&services = m_fleet.services(),
                       backgroundQueries = m_fleet.backgroundQueries(m_cluster), cluster,
                       name = m_name.value_or(jobs::JobName())](Progress& progress) {
        return jobs::askController(name, {cluster, services, backgroundQueries.get(), progress});
    };
    const auto done = [this](const jobs::FromController& told) {
        if (m_controller && statesIn(*m_controller) != statesIn(told) && !m_recordsPoll.isRunning()) {
            m_recordsPoll.reset();
        }
        m_controller = told;
        compose();
        refresh();
    };
    m_controllerPoll.start(std::chrono::seconds(5), work, done,
                           [this](const Error& error) { showAbsence(error.text()); });
}

void LiveJob::askRecords(const Cluster& cluster)
{
    const jobs::FromController controller = m_controller.value_or(jobs::FromController());
    const auto work = [&services = m_fleet.services(),
                       backgroundQueries = m_fleet.backgroundQueries(m_cluster), cluster, controller,
                       name = m_name.value_or(jobs::JobName())](Progress& progress) {
        return jobs::askRecords(name, controller, {cluster, services, backgroundQueries.get(), progress});
    };
    const auto done = [this, time = controller.now](const jobs::FromRecords& told) {
        m_records = told;
        m_recordsTime = time;
        compose();
    };
    m_recordsPoll.start(std::chrono::seconds(10), work, done,
                        [done](const Error& error) { done({.failure = error}); });
}

// An array may have a hundred thousand tasks, and the queue as many jobs.
void LiveJob::compose()
{
    using Composed = std::pair<std::shared_ptr<const jobs::JobRecord>, JobDetails>;
    const monitor::SharedView view = m_fleet.view(m_cluster);
    const auto work = [name = m_name.value_or(jobs::JobName()),
                       controller = m_controller.value_or(jobs::FromController()), records = m_records,
                       view](Progress&) {
        const auto jobRecord =
            std::make_shared<const jobs::JobRecord>(jobs::jobRecordOf(name, controller, records));
        const slurm::Snapshot none;
        return Composed{jobRecord, jobRecord->isKnown() ? detailsOf(*jobRecord, view ? *view->snapshot : none)
                                                        : JobDetails()};
    };
    const auto done = [this](const Composed& composed) {
        if (!composed.first->isKnown()) {
            showAbsence(composed.first->records ? composed.first->absence().text()
                                                : "Asking the accounting database…");
            return;
        }
        std::tie(m_jobRecord, m_details) = composed;
        Q_EMIT changed();
    };
    m_composing.start({}, work, done, [this](const Error& error) { showAbsence(error.text()); });
}

} // namespace hpcdeck::details
