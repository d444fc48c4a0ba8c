#pragma once

#include "models/live/prompt.h"
#include "models/tables/table.h"
#include "services/core/finding.h"

#include <QElapsedTimer>

#include <atomic>
#include <thread>

namespace hpcdeck {

// One workflow on a thread of its own. A screen only observes it, answers its questions, and may cancel it.
class Task : public QObject, private Progress {
    Q_OBJECT

public:
    enum class State { Running, Done, Failed, Cancelled };

    struct Result {
        QString message;
        QList<Finding> findings;
    };
    using Work = std::function<Result(Progress&)>;

    Task(QString title, Work work, QObject* parent = nullptr);
    // Cancels, and waits for the work to end.
    ~Task() override;

    void cancel();

    const QString& title() const { return m_title; }
    State state() const { return m_state; }
    bool isRunning() const { return m_state == State::Running; }
    // Without the time that it waited for answers.
    qint64 elapsedSeconds() const;
    const QString& currentStep() const { return m_step; }
    const QStringList& warnings() const { return m_warnings; }
    // Each resource of the plan being applied, with how far it is. Null before that.
    SharedTable resources() const;
    std::pair<int, int> resourcesDone() const;
    // Its title while it runs, and then how it ended.
    Cell headline() const;
    // Saying no to a review leaves nothing to report.
    bool wasDeclined() const { return m_state == State::Cancelled && m_resources.isEmpty(); }
    const Result& result() const { return m_result; }
    const std::optional<Error>& error() const { return m_error; }
    Prompt& prompt() { return m_prompt; }

Q_SIGNALS:
    void changed();
    void finished();

private:
    struct Resource {
        Change change;
        std::optional<ResourceEvent> event;
    };

    void step(const QString& text) override;
    void warn(const QString& text) override;
    void applying(const QList<Change>& changes) override;
    void resource(const ResourceEvent& event) override;
    bool cancelled() const override { return m_cancelled; }
    Answer ask(const Question& question) override { return m_prompt.ask(question, *this); }

    void post(const std::function<void()>& update);
    void finish(const Result& result, const std::optional<Error>& error);

    QString m_title;
    State m_state = State::Running;
    QString m_step;
    QStringList m_warnings;
    QList<Resource> m_resources;
    Result m_result;
    std::optional<Error> m_error;
    Prompt m_prompt;
    QElapsedTimer m_clock;
    qint64 m_workedMs = 0;
    std::atomic_bool m_cancelled = false;
    std::jthread m_thread;
};

} // namespace hpcdeck
