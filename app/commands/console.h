#pragma once

#include "services/core/progress.h"

#include <QElapsedTimer>
#include <QHash>

namespace hpcdeck::commands {

// A command's progress and questions, on stderr and the terminal. Ctrl-C cancels.
class Console : public Progress {
public:
    Console();

    // From here on a signal cancels the work, and no longer ends the process.
    static void catchSignals();
    static bool hasTerminal();
    // Takes the running time of the last step off the terminal, before something else writes there.
    static void endStep();
    static void say(const QString& text);
    // Reads a line from the terminal without showing it. Empty where there is no terminal, or the operator
    // gives up.
    static std::optional<Secret> readHidden(const QString& prompt);

    void step(const QString& text) override;
    void warn(const QString& text) override;
    void output(const QString& lines) override;
    void applying(const QList<Change>& changes) override;
    void resource(const ResourceEvent& event) override;
    bool cancelled() const override;
    Answer ask(const Question& question) override;

    qint64 elapsedSeconds() const { return m_clock.elapsed() / 1000; }

    bool yes = false;
    QStringList consents;

private:
    static Answer askForValues(const Form& form);
    QElapsedTimer m_clock;
    QHash<QString, Change> m_changes;
    int m_done = 0;
    bool m_hasAsked = false;
};

} // namespace hpcdeck::commands
