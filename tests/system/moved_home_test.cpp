#include "services/core/files.h"
#include "services/store/database.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

// One cluster, which release 0.2.0 made in a home somewhere else.
class MovedHomeTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QString instances()
    {
        const QString script = "cat /var/lib/cloud/data/instance-id; stat -c %y /proc/1";
        return asRoot("lab", script) + asRoot("lab", script, "simpl-compute-1");
    }

private Q_SLOTS:
    void initTestCase()
    {
        const QString home = makePrivateFolder(m_box.path("home"));
        must(Command{"tar", {"--no-same-owner", "-xzf", fixture("home-0.2.0/home.tar.gz"), "-C", home}});
    }

    void itOpensAndItsPlanReplacesNoNode()
    {
        QCOMPARE(statusName("lab"), "stopped");
        QCOMPARE(json({"show", "lab"})["folder"], m_box.path("home/data/deployments/lab"));
        QCOMPARE(each(json({"log", "lab"}), "operation"), QStringList("create"));
        QCOMPARE(json({"change", "lab", "--plan-only"}), QJsonArray());
    }

    void itStartsAndRenews()
    {
        must({"recover", "lab", "--yes"});
        QCOMPARE(json({"rotate", "lab", "--yes"})[0]["version"], 2);
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), "srun hostname").out, "simpl-compute-1\n");

        const store::Database database(m_box.path("home/data/hpcdeck.db"));
        const QString record = database.query("SELECT record FROM clusters").first().first().toString();
        VERIFY_HAS(record, "\"folder\":\"deployments/lab\"");
        VERIFY_HAS(record, "\"nodes_folder\":\"nodes/");
    }

    void aLoginIsJournalledWithItsEnd()
    {
        must({"ssh", "lab", "--", "sleep 1; exit 7 # hunter2"}, 7);
        const store::JournalEntry entry = m_box.services().journal.entries("lab").first();
        QCOMPARE(QStringList({entry.detail, entry.result, entry.message}),
                 QStringList({"simpl_user@127.0.0.1: sleep ...", "failed", "It ended with exit code 7."}));
        QVERIFY(entry.started.msecsTo(entry.finished) >= 1000);
    }

    void movedWhileItRunsItRenewsAndKeepsItsNodes()
    {
        const QString before = instances();
        m_box.moveHome("elsewhere");
        QCOMPARE(statusName("lab"), "ready");
        QCOMPARE(json({"rotate", "lab", "--yes"})[0]["version"], 3);
        QVERIFY(m_box.vaultsPasswordLogsIn("lab"));
        QCOMPARE(json({"drift", "lab"}), QJsonArray());
        QCOMPARE(instances(), before);
        QVERIFY(!QFile::exists(m_box.path("home")));
    }

    void nodesThatItCannotReachAreAQuestion()
    {
        const QString nodes = m_box.cluster("lab").deployment.nodesFolder;
        const QString session = makePrivateFolder(m_box.path("aside")) + '/' + QDir(nodes).dirName();
        QVERIFY(QDir().rename(nodes, session));
        const Output missing = cli({"destroy", "lab", "--yes"});
        // As a move to another disk leaves them: the files are there, and no process holds them.
        copyFolder(session + "/network", nodes + "/network");
        const Output copied = cli({"destroy", "lab", "--yes"});
        QVERIFY(QDir(nodes).removeRecursively() && QDir().rename(session, nodes));

        VERIFY_HAS(missing.err, "The folder of its nodes");
        VERIFY_HAS(copied.err, "from another copy");
        QVERIFY(missing.exitCode == 2 && copied.exitCode == 2 && m_box.vaultsPasswordLogsIn("lab"));
    }

    void destroyedRightAfterAMoveItLeavesNothing()
    {
        m_box.moveHome("third");
        QVERIFY(!processesIn(m_box.path("third/state/nodes")).isEmpty());
        must({"destroy", "lab", "--yes"});
        QVERIFY(eventually([&] { return processesIn(m_box.path("third/state/nodes")).isEmpty(); }));
        QVERIFY(QDir(m_box.path("third/state/nodes")).isEmpty());
        QCOMPARE(json({"vault", "ls", "-r", "secret"}), QJsonArray());
    }
};

SUITE(MovedHomeTest, "moved_home")

} // namespace hpcdeck

#include "moved_home_test.moc"
