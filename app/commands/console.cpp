#include "app/commands/console.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"

#include <QScopeGuard>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <thread>
#include <unistd.h>

namespace hpcdeck::commands {
namespace {

std::atomic_bool signalled = false;

// On a terminal, a step that takes a while shows how long it has run, on a line that the next output
// replaces.
class Ticker {
public:
    void start()
    {
        const std::scoped_lock lock(m_mutex);
        m_since.start();
        if (!m_thread.joinable() && isatty(STDERR_FILENO) != 0 && qgetenv("TERM") != "dumb") {
            m_thread = std::jthread([this](const std::stop_token& stop) { tick(stop); });
        }
    }

    // Clears its line. Unless `goesOn`, it stays away until the next start.
    void print(const QByteArray& text, bool goesOn)
    {
        const std::scoped_lock lock(m_mutex);
        std::ignore = fputs(((std::exchange(m_shown, false) ? "\r\x1b[K" : "") + text).constData(), stderr);
        if (!goesOn) {
            m_since.invalidate();
        }
    }

private:
    void tick(const std::stop_token& stop)
    {
        std::condition_variable_any never;
        for (std::unique_lock lock(m_mutex); !never.wait_for(lock, stop, std::chrono::milliseconds(500),
                                                             [&] { return stop.stop_requested(); });) {
            if (m_since.isValid() && m_since.elapsed() >= 2000) {
                m_shown = fputs(qPrintable("\r\x1b[K  " + duration(m_since.elapsed() / 1000)), stderr) >= 0;
            }
        }
    }

    std::mutex m_mutex;
    QElapsedTimer m_since;
    bool m_shown = false;
    std::jthread m_thread;
};

Ticker& ticker()
{
    static Ticker one;
    return one;
}

std::optional<Secret> readLine(const QString& prompt, bool shown)
{
    const Descriptor own(open("/dev/tty", O_RDWR | O_CLOEXEC));
    const int terminal = own ? own.get() : STDIN_FILENO;
    termios settings{};
    if (tcgetattr(terminal, &settings) != 0) {
        return std::nullopt;
    }
    Console::catchSignals();
    Console::endStep();
    termios quiet = settings;
    quiet.c_lflag = shown ? quiet.c_lflag : (quiet.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
    tcsetattr(terminal, TCSANOW, &quiet);
    const auto restore = qScopeGuard([&] { tcsetattr(terminal, TCSANOW, &settings); });
    const QByteArray text = printable(prompt).toUtf8() + ' ';
    std::ignore = write(own ? terminal : STDERR_FILENO, text.constData(), static_cast<size_t>(text.size()));

    for (pollfd input{terminal, POLLIN, 0}; !signalled && poll(&input, 1, 100) <= 0;) {
    }
    QByteArray line(4096, 0);
    const ssize_t size = signalled ? 0 : read(terminal, line.data(), static_cast<size_t>(line.size()));
    line.resize(std::max<ssize_t>(size - 1, 0));
    return size > 0 ? std::optional(Secret(std::move(line))) : std::nullopt;
}

QString promptOf(const Question& question)
{
    if (!question.word.isEmpty()) {
        return "Type " + question.word + " to go on:";
    }
    return question.choices.isEmpty() ? "Go on? [y/N]" : details::keysOf(question) + '?';
}

void showQuestion(const Question& question)
{
    QStringList lines{question.title, details::outlineOf(question)};
    lines.removeAll(QString());
    if (!question.command.isEmpty()) {
        lines << "  $ " + question.command;
    }
    for (const Change& change : details::gravestFirst(question.changes)) {
        lines << "  " + change.verb().leftJustified(8) + change.title;
    }
    if (!question.changes.isEmpty()) {
        lines << "Plan: " + tables::sumOf(question.changes) + '.';
    }
    // Here the last lines are the ones in sight.
    for (const QString& loss : details::lossesOf(question)) {
        lines << "Warning: " + loss;
    }
    Console::say(lines.join('\n'));
}

} // namespace

Console::Console()
{
    m_clock.start();
}

void Console::catchSignals()
{
    struct sigaction note = {};
    note.sa_handler = [](int) { signalled = true; };
    note.sa_flags = SA_RESTART;
    sigaction(SIGINT, &note, nullptr);
    sigaction(SIGTERM, &note, nullptr);
}

bool Console::hasTerminal()
{
    return isatty(STDIN_FILENO) != 0;
}

void Console::say(const QString& text)
{
    ticker().print((printableLines(text) + '\n').toUtf8(), true);
}

void Console::endStep()
{
    ticker().print({}, false);
}

std::optional<Secret> Console::readHidden(const QString& prompt)
{
    return readLine(prompt, false);
}

void Console::step(const QString& text)
{
    say(text + "...");
    ticker().start();
}

void Console::warn(const QString& text)
{
    say("Warning: " + text);
}

void Console::output(const QString& lines)
{
    say("  " + QString(lines).replace('\n', "\n  "));
}

void Console::applying(const QList<Change>& changes)
{
    m_changes.clear();
    m_done = 0;
    for (const Change& change : changes) {
        m_changes[change.address] = change;
    }
}

void Console::resource(const ResourceEvent& event)
{
    if (event.state != ResourceEvent::State::Started && m_changes.contains(event.address)) {
        const QString outcome = event.state == ResourceEvent::State::Failed ? "failed" : "done";
        say(QString("  [%1/%2] %3: %4")
                .arg(++m_done)
                .arg(m_changes.size())
                .arg(m_changes[event.address].title, outcome) +
            (event.seconds > 0 ? " after " + duration(event.seconds) : QString()));
    }
}

bool Console::cancelled() const
{
    return signalled;
}

Answer Console::askForValues(const Form& form)
{
    if (!form.problem.isEmpty()) {
        say(form.problem);
    }
    Answer answer{true};
    for (const FormField& field : form.fields) {
        const std::optional<Secret> typed = readLine(field.label + " [" + field.value + "]:", true);
        if (!typed) {
            return {};
        }
        const QString text = QString::fromUtf8(typed->reveal()).trimmed();
        answer.values[field.name] = text.isEmpty() ? field.value : text;
    }
    return answer;
}

Answer Console::ask(const Question& question)
{
    if (question.kind == Question::Kind::Secret) {
        if (!question.detail.isEmpty()) {
            say(question.detail);
        }
        std::optional<Secret> typed = readHidden(question.title + (question.title.endsWith(':') ? "" : ":"));
        return typed ? Answer{true, std::move(*typed)} : Answer();
    }

    showQuestion(question);
    if (question.kind == Question::Kind::Form) {
        return askForValues(question.form);
    }
    const bool isConsent = question.kind == Question::Kind::Consent;
    if (isConsent ? consents.contains(question.consent) : yes && question.kind != Question::Kind::HostKey) {
        return {true};
    }
    if (!hasTerminal() && question.kind != Question::Kind::HostKey) {
        throw Error::input(isConsent ? "This needs a consent of its own, which --yes does not give."
                                     : "There is no terminal to ask on.",
                           {},
                           "Nothing has changed. To agree, add " +
                               (isConsent ? "--consent " + question.consent : "--yes") + '.');
    }
    // What was typed ahead was meant for the question before.
    if (std::exchange(m_hasAsked, true)) {
        tcflush(STDIN_FILENO, TCIFLUSH);
    }
    const std::optional<Secret> typed = hasTerminal() ? readLine(promptOf(question), true) : std::nullopt;
    const QString answer = typed ? QString::fromUtf8(typed->reveal()).trimmed() : QString();
    for (const Choice& choice : question.choices) {
        if (answer.toLower() == choice.key) {
            return {true, {}, choice.key};
        }
    }
    if (question.kind == Question::Kind::Choice) {
        return {};
    }
    return {question.word.isEmpty() ? answer.toLower() == "y" || answer.toLower() == "yes"
                                    : answer == question.word};
}

} // namespace hpcdeck::commands
