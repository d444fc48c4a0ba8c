#include "ui/terminal/terminal_console.h"

#include "models/tasks/background.h"
#include "services/core/log.h"
#include "services/core/memory.h"
#include "services/core/process.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/screen/tmux.h"
#include "ui/terminal/screen/tty.h"

#include <QCoreApplication>

#include <csignal>

namespace hpcdeck::terminal {

int runTerminalConsole(Services& services, const QString& cluster, const QString& notice)
{
    keepMemoryLean();
    const logs::OffScreen offScreen;
    fleet::Fleet fleet(services);
    Tty tty;
    Deck deck(fleet, cluster, notice);
    QEventLoop loop;
    QTimer frame;
    bool leaving = false;
    bool inShell = false;

    const TmuxVisibility tmux([&](bool visible) { fleet.watches().setVisible(visible && !inShell); });

    const auto wantsMouse = [&services] { return services.store.setting("mouse").toString() != "off"; };
    tasks::inBackground(&tty, wantsMouse, [&tty](bool wanted) {
        if (wanted) {
            tty.takeMouse();
        }
    });

    const auto draw = [&] {
        frame.stop();
        if (tty.isOurs()) {
            tty.draw(deck.draw(tty.size()));
        }
    };
    frame.setSingleShot(true);
    frame.callOnTimeout(draw);
    deck.onChange = [&] { frame.start(0); };
    tty.onResize = draw;
    tty.onKeys = [&](const QList<Key>& keys) {
        fleet.watches().touch();
        for (const Key& key : keys) {
            if (key.name == "ctrl-z") {
                tty.suspend();
            } else if (key.name == "ctrl-l") {
                tty.enter();
            } else if (tty.isOurs()) {
                deck.take(key);
            }
        }
        draw();
    };

    const auto leave = [&](int exitCode) {
        tty.leave();
        if (std::exchange(leaving, true)) {
            return;
        }
        fleet.leaveUnattended();
        const auto endIfIdle = [&, exitCode] {
            if (!fleet.tasks().isWorking()) {
                loop.exit(exitCode);
            }
        };
        QObject::connect(&fleet.tasks(), &tasks::TaskQueue::finished, &loop, endIfIdle);
        if (fleet.tasks().isWorking()) {
            std::ignore = fputs("Waiting for the work under way to end. Ctrl-C stops it, and `hpcdeck log` "
                                "has the outcome.\n",
                                stderr);
        }
        endIfIdle();
    };
    deck.onQuit = [&] { leave(0); };
    tty.onEnd = [&](int signal) {
        if (leaving && signal != SIGHUP) {
            fleet.tasks().cancelAll();
        }
        // Ctrl-C in a shell is the shell's.
        if (!inShell || signal != SIGINT) {
            leave(128 + signal);
        }
    };

    deck.onShell = [&](const QStringList& words) {
        const auto back = [&](const QString& problem) {
            inShell = false;
            fleet.watches().setVisible(true);
            if (!leaving) {
                tty.enter();
            }
            deck.say(problem, tables::Tone::Bad);
        };
        inShell = true;
        fleet.watches().setVisible(false);
        tty.leave();
        tasks::inBackground(
            &deck,
            [words] {
                return runInTerminal({words.first(), words.sliced(1)});
            },
            [back](int) { back({}); }, [back](const Error& error) { back(error.text()); });
    };
    draw();
    const int exitCode = loop.exec();
    if (exitCode == restartExitCode) {
        tty.leave();
        restartProgram();
    }
    return exitCode;
}

} // namespace hpcdeck::terminal
