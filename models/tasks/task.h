#pragma once

#include "models/tables/table.h"
#include "models/tasks/prompt.h"
#include "models/tasks/task_output.h"
#include "services/core/finding.h"

#include <QElapsedTimer>

#include <atomic>
#include <thread>

namespace hpcdeck::tasks {

// One workflow on a thread of its own. A screen only observes it, answers its questions, and may cancel it.
class Task : public QObject, private Progress {
    Q_OBJECT

public:
    // While its form is open, a task holds no claim and no thread.
    enum class State { Filling, Queued, Running, Done, Failed, Cancelled };

    struct Result {
        QString message;
        QList<Finding> findings;
    };
    using Work = std::function<Result(Progress&)>;

    struct Spec {
        QString subject; // A cluster's name, or another subject that no cluster can be named.
        QString title;
        // What it needs to itself. Tasks that share a claim run one after another.
        QStringList claims;
        Work work;
        // It is filled in first, and `takeValues` gets its answer. It comes back, with what was typed, where
        // the work fails before it has shown anything, or the operator goes back from a review.
        std::optional<Question> form;
        std::function<void(Answer)> takeValues;
        // In place of `form`, for one that starts from what a server says.
        std::function<Question(Progress&)> makeForm;
    };

    explicit Task(Spec spec);
    // Cancels, and waits for the work to end.
    ~Task() override;

    void start();
    // Notes what a queued task waits for.
    void waitFor(const Task& other);
    // A queued task ends at once, and never runs.
    void cancel();

    const QString& subject() const { return m_spec.subject; }
    const QString& title() const { return m_spec.title; }
    bool hasClaim(const QString& claim) const { return m_spec.claims.contains(claim); }
    bool conflictsWith(const Task& other) const;
    State state() const { return m_state; }
    bool isQueued() const { return m_state == State::Queued; }
    bool isRunning() const { return m_state == State::Running; }
    bool isFilling() const { return m_state == State::Filling; }
    bool isFinished() const { return m_state > State::Running; }
    bool isAsking() const { return m_prompt.question().has_value(); }
    // "Planning…", "Queued behind: Changing lab"; empty once it has finished.
    QString activity() const;
    // Without the time that it waited for answers.
    qint64 elapsedSeconds() const;
    QStringList outputLines() const { return m_output.lines(); }
    const QStringList& warnings() const { return m_warnings; }
    // Each resource of the plan being applied, with how far it is. Null before that.
    tables::SharedTable resources() const;
    std::pair<int, int> resourcesDone() const;
    // Its title until it has finished, and then how it ended.
    tables::Cell headline() const;
    // Saying no to a review leaves nothing to report.
    bool wasDeclined() const { return m_state == State::Cancelled && m_resources.isEmpty(); }
    const Result& result() const { return m_result; }
    const std::optional<Error>& error() const { return m_error; }
    Prompt& prompt() { return m_prompt; }

    // The page that has started it shows its progress and outcome by itself.
    bool isShownInPlace = false;

Q_SIGNALS:
    void changed();
    void finished();
    // Its form was sent, or has come back.
    void requeued();

private:
    struct Resource {
        Change change;
        std::optional<ResourceEvent> event;
    };

    void step(const QString& text) override;
    void warn(const QString& text) override;
    void output(const QString& lines) override;
    void applying(const QList<Change>& changes) override;
    void resource(const ResourceEvent& event) override;
    bool cancelled() const override { return m_cancelled; }
    Answer ask(const Question& question) override;

    void post(const std::function<void()>& update);
    void openForm();
    void takeForm(const Question& form);
    void endRun(const Result& result, const std::optional<Error>& error);
    void finish(const Result& result, const std::optional<Error>& error);

    Spec m_spec;
    State m_state = State::Queued;
    TaskOutput m_output;
    QString m_step;
    QStringList m_warnings;
    QList<Resource> m_resources;
    Result m_result;
    std::optional<Error> m_error;
    Prompt m_prompt;
    QElapsedTimer m_clock;
    qint64 m_workedMs = 0;
    const bool m_hasForm;
    std::atomic_bool m_cancelled = false;
    std::atomic_bool m_goesBack = false;
    std::atomic_bool m_canGoBack = false; // Until a review of this run has been accepted.
    std::jthread m_thread;
};

} // namespace hpcdeck::tasks
