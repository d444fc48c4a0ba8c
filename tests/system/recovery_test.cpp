#include "services/core/files.h"
#include "services/deploy/operation.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <csignal>

namespace hpcdeck {

class RecoveryTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QString events()
    {
        return QFile::exists(deploy::runFolderOf("c") + "/apply.jsonl")
                   ? readText(deploy::runFolderOf("c") + "/apply.jsonl")
                   : QString();
    }
    static int tofuPid() { return readText(deploy::runFolderOf("c") + "/apply.pid").toInt(); }

    void requireNothingIsLeft()
    {
        QCOMPARE(json({"list"}).toArray().size(), 0);
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 0);
        QCOMPARE(QDir(m_box.path("home/state/nodes")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList());
        QVERIFY(eventually([&] {
            return (processesIn(m_box.path("home/state/nodes")) +
                    processesIn(m_box.path("home/data/deployments")))
                .isEmpty();
        }));
    }

private Q_SLOTS:
    void aCreateThatIsCutShortIsFinished_data()
    {
        QTest::addColumn<QString>("moment");
        QTest::addColumn<QString>("victims");
        QTest::addColumn<QString>("then");
        QTest::newRow("hpcdeck, as the apply starts") << "\"type\":\"version\""
                                                      << "hpcdeck"
                                                      << "recover";
        QTest::newRow("tofu, once the network is up") << "network: Creation complete"
                                                      << "tofu"
                                                      << "recover";
        QTest::newRow("both, while nodes boot") << "head_boot: Creating"
                                                << "hpcdeck tofu"
                                                << "recover";
        QTest::newRow("both, with nodes and an entry made") << "head_boot: Creation complete"
                                                            << "hpcdeck tofu"
                                                            << "destroy";
        QTest::newRow("Ctrl-C, while nodes boot") << "head_boot: Creating"
                                                  << "interrupt"
                                                  << "recover";
    }

    void aCreateThatIsCutShortIsFinished()
    {
        const QFETCH(QString, moment);
        const QFETCH(QString, victims);
        const QFETCH(QString, then);
        Server create(hpcdeckCommand({"create", "c", "--provider", "local", "--var", "accounting=false",
                                      "--var", "compute_node_count=1", "--yes"}),
                      m_box.path("create.log"));
        QVERIFY(eventually([&] { return events().contains(moment); }, 600));
        if (victims.contains("tofu")) {
            QCOMPARE(kill(tofuPid(), SIGKILL), 0);
        }
        if (victims != "tofu") {
            create.signalAll(victims == "interrupt" ? SIGINT : SIGKILL);
        }
        if (victims == "hpcdeck") {
            VERIFY_HAS(must({"destroy", "c", "--yes"}, 1), "c is busy. Its create by");
        }
        QVERIFY(eventually([&] { return create.exitCode() && statusName("c") != "busy"; }, 120));
        QCOMPARE(statusName("c"), "interrupted");
        QVERIFY(victims != "hpcdeck" || events().contains("Apply complete"));
        QVERIFY(victims != "interrupt" ||
                must({"tofu", "c", "--", "state", "list"}).contains("terraform_data.network"));

        if (then == "recover") {
            must({"recover", "c", "--yes"});
            QCOMPARE(statusName("c"), "ready");
            QCOMPARE(m_box.openSsh("c", m_box.password("c"), "srun hostname").out, "simpl-compute-1\n");
        }
        must({"destroy", "c", "--yes"});
        requireNothingIsLeft();
    }

    // No cloud can be reached from here, so the killed run's events are written by hand.
    void aKilledCloudRunIsNeverReportedClean()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=0", "--yes"});
        writeFile(deploy::runFolderOf("c") + "/apply.jsonl",
                  R"({"type":"apply_start","hook":{"action":"create",)"
                  R"("resource":{"addr":"module.hpc.ovh_cloud_floating_ip.head"}}})");
        QFile::remove(deploy::runFolderOf("c") + "/apply.exit");
        QCOMPARE(each(json({"drift", "c"}, 3), "kind"), QStringList("stray"));
        VERIFY_HAS(must({"recover", "c", "--yes"}, 1), "import module.hpc.ovh_cloud_floating_ip.head");
        VERIFY_HAS(must({"destroy", "c", "--yes"}, 1), "--consent strays-deleted");
        must({"destroy", "c", "--yes", "--consent", "strays-deleted"});
        requireNothingIsLeft();
    }
};

SUITE(RecoveryTest, "recovery")

} // namespace hpcdeck

#include "recovery_test.moc"
