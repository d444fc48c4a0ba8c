#include "models/live/task.h"

#include "services/core/text.h"

namespace hpcdeck {

Task::Task(QString title, Work work, QObject* parent) : QObject(parent), m_title(std::move(title))
{
    m_clock.start();
    connect(&m_prompt, &Prompt::changed, this, [this] {
        m_workedMs += m_prompt.question() ? m_clock.elapsed() : 0;
        m_clock.restart();
        Q_EMIT changed();
    });
    m_thread = std::jthread([this, work = std::move(work)] {
        try {
            QMetaObject::invokeMethod(this, [this, result = work(*this)] { finish(result, std::nullopt); });
        } catch (const Error& error) {
            QMetaObject::invokeMethod(this, [this, error] { finish({}, error); });
        }
    });
}

Task::~Task()
{
    m_cancelled = true;
    m_thread.join();
}

void Task::cancel()
{
    m_cancelled = true;
    m_step = "Stopping";
    Q_EMIT changed();
}

void Task::finish(const Result& result, const std::optional<Error>& error)
{
    m_workedMs += m_clock.elapsed();
    m_result = result;
    m_error = error;
    m_state = !error ? State::Done : error->kind() == Error::Kind::Cancelled ? State::Cancelled : State::Failed;
    Q_EMIT changed();
    Q_EMIT finished();
}

Cell Task::headline() const
{
    return isRunning() ? Cell::state(m_title, Tone::Busy)
           : m_error   ? Cell::state(m_error->summary(), Tone::Bad)
                       : Cell::state(m_result.message, m_result.findings.isEmpty() ? Tone::Good : Tone::Warning);
}

qint64 Task::elapsedSeconds() const
{
    return (m_workedMs + (isRunning() && !m_prompt.question() ? m_clock.elapsed() : 0)) / 1000;
}

void Task::post(const std::function<void()>& update)
{
    QMetaObject::invokeMethod(this, [this, update] {
        update();
        Q_EMIT changed();
    });
}

void Task::step(const QString& text)
{
    post([this, text] { m_step = text; });
}

void Task::warn(const QString& text)
{
    post([this, text] { m_warnings << text; });
}

void Task::applying(const QList<Change>& changes)
{
    post([this, changes] {
        m_resources.clear();
        for (const Change& change : changes) {
            m_resources << Resource{change};
        }
    });
}

void Task::resource(const ResourceEvent& event)
{
    post([this, event] {
        for (Resource& resource : m_resources) {
            if (resource.change.address == event.address) {
                resource.event = event;
            }
        }
    });
}

std::pair<int, int> Task::resourcesDone() const
{
    const auto isDone = [](const Resource& resource) { return resource.event && resource.event->state == ResourceEvent::State::Done; };
    return {std::count_if(m_resources.begin(), m_resources.end(), isDone), m_resources.size()};
}

SharedTable Task::resources() const
{
    const auto state = [](const Resource& row) {
        if (!row.event) {
            return Cell::state("waiting", Tone::Muted);
        }
        switch (row.event->state) {
        case ResourceEvent::State::Started: return Cell::state("working", Tone::Busy);
        case ResourceEvent::State::Failed: return Cell::state("failed", Tone::Bad);
        default: return Cell::state(row.event->seconds > 0 ? "done in " + duration(row.event->seconds) : "done", Tone::Good);
        }
    };
    if (m_resources.isEmpty()) {
        return nullptr;
    }
    return makeTable<Resource>(m_resources, {[](const Resource& row) { return row.change.address; },
                                             {{"Progress", state},
                                              {"Action", [](const Resource& row) { return Cell{row.change.verb()}; }},
                                              {"What", [](const Resource& row) { return Cell{row.change.title}; }}}});
}

} // namespace hpcdeck
