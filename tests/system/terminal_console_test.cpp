#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QRegularExpression>

#include <QScopeGuard>
#include <csignal>

namespace hpcdeck {

class TerminalConsoleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<Terminal> m_console;

    void press(const QByteArray& keys, const QString& expected, int seconds = 60)
    {
        m_console.value().press(keys, expected, seconds);
    }
    static bool isRestored(Terminal& terminal)
    {
        const QByteArray& sent = terminal.output();
        return terminal.isCooked() && sent.lastIndexOf("\x1b[?1049l") > sent.lastIndexOf("\x1b[?1049h") &&
               sent.lastIndexOf("\x1b[?25h") > sent.lastIndexOf("\x1b[?25l") &&
               sent.lastIndexOf("\x1b[?1000l") > sent.lastIndexOf("\x1b[?1000h");
    }

private Q_SLOTS:
    void initTestCase()
    {
        qunsetenv("DISPLAY");
        qunsetenv("WAYLAND_DISPLAY");
        m_console.emplace(QStringList());
    }

    void theWizardCreatesACluster()
    {
        press("", "three ways");
        press("l", "Compute nodes");
        press("\rlab\r", "ready to plan");
        press("/count\rg", "New cluster /count");
        press("j\rmany\r", "A number is required");
        press("\r\x15"
              "1\r",
              "ready to plan");
        press("p", "Create lab?");
        press("n", "Compute nodes 1");
        press("p", "Create? [y/n]");
        press("y", "lab is ready", 900);
        press("\r", "Nothing is wrong");
        QCOMPARE(each(json({"nodes", "lab"}), "state"), QStringList("IDLE"));
    }

    void aDetachedTmuxSlowsDownUntilItIsAttached()
    {
        const auto tmux = [&](const QStringList& words) {
            return Command{"tmux", QStringList{"-f", "/dev/null", "-S", m_box.path("tmux")} + words};
        };
        const auto age = [&] {
            const QString screen = must(tmux({"capture-pane", "-p"}));
            return QRegularExpression(R"(updated (\d+) s ago)").match(screen).captured(1).toInt();
        };
        must(tmux({"new-session", "-d", "-x", "160", hpcdeckCommand({}).program, "tui", "lab"}));
        const auto end = qScopeGuard([&] { run(tmux({"kill-server"})); });
        QVERIFY(eventually([&] { return age() >= 10; }, 50));
        Command attach = tmux({"attach"});
        attach.environment.insert("TERM", "xterm");
        Terminal client(attach);
        client.resize(40, 160);
        QVERIFY(eventually([&] { return !client.output().isEmpty() && age() < 10; }, 30));
    }

    void aNodeIsDrainedAndResumed()
    {
        press(":nodes\r", "lab-compute-1 ● idle");
        press("/pute-9\r", "Nothing matches");
        press("\x1b", "lab-compute-1 ● idle");
        press("dfan <b>\r", "[y] Drain");
        press("", "State=DRAIN");
        press("y", "▲ drained");
        QCOMPARE(each(json({"nodes", "lab"}), "reason"), QStringList("fan <b>"));
        press("1", "Once the cause is fixed");
        press("\r", "Nodes /node:lab-compute-1");
        press("\t", "lab-compute-1: drained");
        press("r", "State=RESUME");
        press("y", "lab-compute-1: idle");
    }

    void anActionIsUndoneAndACommandRun()
    {
        press(":undo\r", "Undo? [y/n]");
        press("y", "lab-compute-1: drained");
        QCOMPARE(each(json({"nodes", "lab"}), "reason"), QStringList("fan <b>"));
        press(":undo\r", "Undo “Drain");
        press("y", "lab-compute-1: idle");
        press("!", "Still needed: Command");
        press("echo $((6 * 7))nodes\t\x15lab\x0f", "Nodes lab-compute-1");
        press("\t\x15soon", "Give a time of up to a day");
        press("\x15"
              "90s\r",
              "[y] Run");
        press("y", "42nodes");
        press("", "succeeded on 1 node");
        press("\r", "lab-compute-1: idle");
    }

    void aJobsNameCannotActOnTheTerminal()
    {
        must({"ssh", "lab", "--", R"x(sbatch -H -J "$(printf 'a\033]0;owned\007b')" --wrap true)x"});
        press("3", "pending");
        QVERIFY(!m_console.value().output().contains("\x1b]0;"));
        press("x", "scancel");
        press("y", "No job is running");
    }

    void aShellTakesTheTerminalAndGivesItBack()
    {
        Terminal& console = m_console.value();
        console.type("s");
        QVERIFY(console.shows("simpl_user@lab-head"));
        console.type("echo $((6 * 7))x; exit\r");
        QVERIFY(console.shows("42x"));
        QVERIFY(eventually(
            [&] { return console.output().lastIndexOf("\x1b[?1049h") > console.output().indexOf("42x"); }));
        press("4", "main (default)");
    }

    void theViewsOfATabFollowEachOther()
    {
        press("\t", "There is no reservation");
        press("\t", "5 associations");
        press("\t", "normal");
        press("\t", "Last cycle");
        press("\t", "REQUESTS");
        press("/simpl_user\r", "1 of");
    }

    void enterOnAFindingAsksBeforeItActs()
    {
        m_box.services().store.update("lab", [](Cluster& cluster) {
            cluster.preferences.maxAgeDays = 1;
            cluster.renewed = cluster.renewed.addDays(-2);
        });
        const QString old = m_box.password("lab");
        press("1", "password is overdue");
        press("\r", "Renew? [y/n]");
        press("n", "enter renew");
        QVERIFY(m_box.password("lab") == old);
        must({"set", "--cluster", "lab", "max_age_days", "0"});
    }

    void aSecondTaskWaitsForTheFirst()
    {
        press(":drift\r", "leave it running");
        press("\x1b", "Looking for drift:");
        press(":recover\r", "Queued behind: Looking for drift");
        press("", "Recover? [y/n]");
        press("n", "Nothing is wrong");
        press("t", "The cluster matches its plan");
        press("\r", "Nothing is wrong");
    }

    void itFollowsAResize()
    {
        m_console.value().resize(40, 132);
        QVERIFY(eventually([this] {
            return m_console.value().screen().count('\n') == 39 &&
                   m_console.value().screen().contains(QString(132, u'─'));
        }));
        m_console.value().resize(24, 80);
    }

    void thePasswordIsRenewed()
    {
        const QString old = m_box.password("lab");
        press("5", "Version 1");
        press("R", "Renew the password of simpl_user");
        press("y", "Renewed to version 2", 120);
        press("\r", "Version 2");
        QVERIFY(m_box.vaultsPasswordLogsIn("lab") && !m_box.openSsh("lab", old, "true").ok());
    }

    void itIsChanged()
    {
        press(":change\r", "Compute nodes 1");
        press("j\r\x15"
              "2\rp",
              "Compute node lab-compute-2");
        press("y", "lab is changed", 200);
        press("\r", "2 of 2");
    }

    void aHostKeyAndAPasswordAreAskedForInside()
    {
        const store::Access access = m_box.cluster("lab").access;
        const QString config =
            m_box.write("config", QString("UserKnownHostsFile \"%1\"\nPubkeyAuthentication no\n")
                                      .arg(m_box.path("known"))
                                      .toUtf8());
        press(":attach\r", "Attach a cluster");
        press(QString("j\rother\rj\r%1@127.0.0.1:%2\rjj\r%3\ra")
                  .arg(access.user)
                  .arg(access.port)
                  .arg(config)
                  .toUtf8(),
              "SHA256:");
        press("y", "enter log in");
        // Attached, its nodes are judged by this machine's load, so its health may be anything.
        press(m_box.password("lab").toUtf8() + '\r', "Nodes in service 2 of 2");
        QVERIFY(!m_console.value().output().contains(m_box.password("lab").left(8).toUtf8()));

        // A console that is opened later has to ask again, and does so on the cluster's own page.
        Terminal later({"tui", "other"});
        later.press("", "Logging in");
        later.press(m_box.password("lab").toUtf8() + '\r', "Nodes in service 2 of 2");
        press(":detach\r", "Detach other?");
        press("y", "1 cluster");
    }

    void itIsPlainWithoutColourOrUtf8()
    {
        Terminal plain({"tui", "lab"}, {"LC_ALL=C", "NO_COLOR=1"});
        plain.press("", "* Nothing is wrong");
        plain.press("22", "lab-compute o o");
        plain.press("?", "Keys of this page");
        QVERIFY(!QString::fromLatin1(plain.output())
                     .contains(QRegularExpression(R"([\x80-\xff]|\x1b\[[\d;]*\b[349][0-8]\b[\d;]*m)")));
        QVERIFY(m_console.value().output().contains("\x1b[32m"));
    }

    void anyEndRestoresTheTerminal()
    {
        for (const int signal : {0, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGSEGV}) {
            Terminal ending(QStringList{"tui"});
            ending.press("", "q quit");
            QVERIFY(!ending.isCooked());
            if (signal == 0) {
                ending.type("/\x03");
            } else {
                ending.signal(signal);
            }
            QCOMPARE(ending.exitCode(), signal == 0 ? 0 : 128 + signal);
            QVERIFY(isRestored(ending));
        }
        VERIFY_HAS(must(QStringList{"tui"}, 2), "needs a terminal");
    }

    void leavingDoesNotCutTheDestroyShort()
    {
        press(":lab destroy\r", "Type lab to go on");
        press("la\r", "to go on: la");
        press("b\r", "x stop");
        m_console.value().type("q");
        QVERIFY(m_console.value().shows("Waiting for the work under way"));
        QCOMPARE(m_console.value().exitCode(), 0);
        QVERIFY(isRestored(m_console.value()));
        QCOMPARE(json({"list"}).toArray().size(), 0);
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 0);
    }
};

SUITE(TerminalConsoleTest, "terminal_console")

} // namespace hpcdeck

#include "terminal_console_test.moc"
