#include "ui/terminal/terminal_console.h"

#include "models/live/background.h"
#include "services/core/memory.h"
#include "services/core/process.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/screen/tty.h"

#include <QCoreApplication>

#include <csignal>

namespace hpcdeck {

int runTerminalConsole(Services& with, const QString& cluster, const QString& notice)
{
    keepMemoryLean();
    Fleet fleet(with);
    Tty tty;
    // Whatever a library has to say would land in the middle of the picture.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    Deck deck(fleet, cluster, notice);
    QEventLoop loop;
    QTimer frame;
    bool leaving = false;
    bool inShell = false;

    const auto draw = [&] {
        frame.stop();
        tty.isOurs() ? tty.draw(deck.draw(tty.size())) : void();
    };
    frame.setSingleShot(true);
    frame.callOnTimeout(draw);
    deck.onChange = [&] { frame.start(0); };
    tty.onResize = draw;
    tty.onKeys = [&](const QList<Key>& keys) {
        for (const Key& key : keys) {
            key.name == "ctrl-z" ? tty.suspend() : key.name == "ctrl-l" ? tty.enter() : tty.isOurs() ? deck.take(key) : void();
        }
        draw();
    };

    const auto leave = [&](int exitCode) {
        tty.leave();
        if (std::exchange(leaving, true)) {
            return;
        }
        fleet.leaveUnattended();
        const auto endIfIdle = [&, exitCode] { fleet.isWorking() ? void() : loop.exit(exitCode); };
        QObject::connect(&fleet, &Fleet::taskChanged, &loop, endIfIdle);
        if (fleet.isWorking()) {
            std::ignore = fputs("Waiting for the work under way to end. Ctrl-C stops it, and `hpcdeck log` has the outcome.\n", stderr);
        }
        endIfIdle();
    };
    deck.onQuit = [&] { leave(0); };
    tty.onEnd = [&](int signal) {
        for (const QString& subject : leaving&& signal != SIGHUP ? fleet.busySubjects() : QStringList()) {
            fleet.task(subject)->cancel();
        }
        // Ctrl-C in a shell is the shell's.
        inShell&& signal == SIGINT ? void() : leave(128 + signal);
    };

    deck.onShell = [&](const QStringList& words) {
        const auto back = [&](const QString& problem) {
            inShell = false;
            leaving ? void() : tty.enter();
            deck.say(problem, Tone::Bad);
        };
        inShell = true;
        tty.leave();
        inBackground(
            &deck,
            [words] {
                return runInTerminal({words.first(), words.sliced(1)});
            },
            [back](int) { back({}); }, [back](const Error& error) { back(error.text()); });
    };
    draw();
    return loop.exec();
}

} // namespace hpcdeck
