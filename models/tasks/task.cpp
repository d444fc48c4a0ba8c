#include "models/tasks/task.h"

#include "services/core/log.h"
#include "services/core/text.h"

namespace hpcdeck::tasks {

Task::Task(Spec spec) : m_spec(std::move(spec)), m_hasForm(m_spec.form || m_spec.makeForm)
{
    m_clock.start();
    connect(&m_prompt, &Prompt::changed, this, [this] {
        if (isAsking()) {
            m_workedMs += m_clock.elapsed();
        }
        m_clock.restart();
        Q_EMIT changed();
    });
    if (m_spec.form) {
        openForm();
    }
}

void Task::takeForm(const Question& form)
{
    if (m_cancelled) {
        finish({}, Error::cancelled());
        return;
    }
    m_spec.form = form;
    openForm();
    Q_EMIT requeued();
}

void Task::openForm()
{
    m_state = State::Filling;
    m_prompt.open(m_spec.form.value(), [this](Answer answer) {
        if (!answer.accepted) {
            QMetaObject::invokeMethod(
                this, [this] { finish({}, Error::cancelled()); }, Qt::QueuedConnection);
            return;
        }
        m_spec.form.value().form.setValues(answer.values);
        m_spec.takeValues(std::move(answer));
        m_state = State::Queued;
        Q_EMIT requeued();
    });
}

Answer Task::ask(const Question& question)
{
    if (!m_canGoBack || question.kind != Question::Kind::Review || question.isTyped()) {
        return m_prompt.ask(question, *this);
    }
    Question withWayBack = question;
    withWayBack.choices.prepend({"b", "Back"});
    Answer answer = m_prompt.ask(withWayBack, *this);
    m_goesBack = answer.choice == "b";
    answer.accepted = answer.accepted && !m_goesBack;
    m_canGoBack = false;
    return answer;
}

void Task::endRun(const Result& result, const std::optional<Error>& error)
{
    const bool hasFailed = error && error->kind() != Error::Kind::Cancelled;
    const bool hasShownNothing = m_resources.isEmpty() && outputLines().isEmpty();
    const bool goesBack = m_goesBack.exchange(false);
    if (!m_spec.form || m_cancelled || !hasShownNothing || !(hasFailed || goesBack)) {
        finish(result, error);
        return;
    }
    Form& form = m_spec.form->form;
    form.clearProblem();
    if (hasFailed) {
        form.showProblem(*error);
    }
    m_warnings.clear();
    openForm();
    Q_EMIT requeued();
}

Task::~Task()
{
    m_cancelled = true;
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void Task::start()
{
    qCDebug(logs::tasks) << "starting" << title() << "on" << subject();
    m_state = State::Running;
    m_step = "Starting";
    m_clock.restart();
    m_canGoBack = m_hasForm;
    m_thread = std::jthread([this, makeForm = std::exchange(m_spec.makeForm, {}),
                             work = m_hasForm ? m_spec.work : std::exchange(m_spec.work, {})] {
        try {
            if (makeForm) {
                QMetaObject::invokeMethod(this, [this, form = makeForm(*this)] { takeForm(form); });
                return;
            }
            QMetaObject::invokeMethod(this, [this, result = work(*this)] { endRun(result, std::nullopt); });
        } catch (const Error& error) {
            QMetaObject::invokeMethod(this, [this, error] { endRun({}, error); });
        }
    });
    Q_EMIT changed();
}

void Task::waitFor(const Task& other)
{
    m_step = other.title();
    Q_EMIT changed();
}

void Task::cancel()
{
    if (isFilling()) {
        m_prompt.answer({});
        return;
    }
    if (isQueued()) {
        m_clock.restart();
        finish({}, Error::cancelled());
        return;
    }
    m_cancelled = true;
    m_step = "Stopping";
    Q_EMIT changed();
}

bool Task::conflictsWith(const Task& other) const
{
    return std::any_of(m_spec.claims.begin(), m_spec.claims.end(),
                       [&](const QString& claim) { return other.hasClaim(claim); });
}

void Task::finish(const Result& result, const std::optional<Error>& error)
{
    m_workedMs += m_clock.elapsed();
    // They may hold a secret, or a connection.
    m_spec.work = {};
    m_spec.takeValues = {};
    m_spec.makeForm = {};
    m_spec.form.reset();
    m_result = result;
    m_error = error;
    m_state = State::Done;
    if (error) {
        m_state = error->kind() == Error::Kind::Cancelled ? State::Cancelled : State::Failed;
    }
    qCDebug(logs::tasks) << title() << "on" << subject() << (error ? "was not done" : "is done");
    Q_EMIT changed();
    Q_EMIT finished();
}

QString Task::activity() const
{
    if (isFinished()) {
        return {};
    }
    if (isQueued()) {
        return "Queued behind: " + m_step;
    }
    return isAsking() ? "Waiting for your answer" : m_step + "…";
}

tables::Cell Task::headline() const
{
    using tables::Cell;
    using tables::Tone;
    if (!isFinished()) {
        return Cell::state(title(), isQueued() ? Tone::Muted : Tone::Busy);
    }
    if (m_error) {
        return Cell::state(m_error->summary(), Tone::Bad);
    }
    return Cell::state(m_result.message, m_result.findings.isEmpty() ? Tone::Good : Tone::Warning);
}

qint64 Task::elapsedSeconds() const
{
    const qint64 currentMs = isRunning() && !isAsking() ? m_clock.elapsed() : 0;
    return (m_workedMs + currentMs) / 1000;
}

// However fast the lines come, the UI thread has one notice of them waiting at most.
void Task::output(const QString& lines)
{
    if (m_output.add(lines)) {
        post([this] { m_output.markSeen(); });
    }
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
    const auto isDone = [](const Resource& resource) {
        return resource.event && resource.event->state == ResourceEvent::State::Done;
    };
    return {std::count_if(m_resources.begin(), m_resources.end(), isDone), m_resources.size()};
}

tables::SharedTable Task::resources() const
{
    const auto state = [](const Resource& row) {
        if (!row.event) {
            return tables::Cell::state("waiting", tables::Tone::Muted);
        }
        switch (row.event->state) {
        case ResourceEvent::State::Started: return tables::Cell::state("working", tables::Tone::Busy);
        case ResourceEvent::State::Failed: return tables::Cell::state("failed", tables::Tone::Bad);
        default:
            return tables::Cell::state(row.event->seconds > 0 ? "done in " + duration(row.event->seconds)
                                                              : "done",
                                       tables::Tone::Good);
        }
    };
    if (m_resources.isEmpty()) {
        return nullptr;
    }
    return tables::makeTable<Resource>(
        m_resources, {[](const Resource& row) { return row.change.address; },
                      {{"Progress", state},
                       {"Action", [](const Resource& row) { return tables::Cell{row.change.verb()}; }},
                       {"What", [](const Resource& row) { return tables::Cell{row.change.title}; }}}});
}

} // namespace hpcdeck::tasks
