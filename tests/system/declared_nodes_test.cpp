#include "services/core/text.h"
#include "tests/support/entries.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

// What an entry declares about its nodes, on a real Slurm: the cluster e stands for the local cluster c.
class DeclaredNodesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    QString loginOn(int port)
    {
        const Cluster local = m_box.cluster("c");
        const QJsonObject login{{"host", local.access.host},
                                {"port", port},
                                {"user", m_box.secret("c", local.adminRef, "username")},
                                {"fingerprint", local.access.headKey}};
        return "login=" + compactJson(login);
    }
    static QStringList kinds()
    {
        return each(QJsonDocument::fromJson(cli({"health", "e", "--json"}).out).array(), "kind");
    }
    static QJsonValue isOn() { return json({"show", "e"})["outputs"]["pool"]["simpl-compute-2"]; }
    static bool isRunning() { return asRoot("c", "squeue -h -o %T") == "RUNNING"; }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=2", "--yes"});
        must({"create", "e", "--module", fixture("pooled"), "--var", loginOn(1), "--yes"});
        const QString key = m_box.secret("c", m_box.cluster("c").adminRef, "ssh_private_key");
        must({"set", "--cluster", "e", "ssh_identity_file", m_box.write("key", key.toUtf8())});
        must({"set", "busy_timeout", "1"});
    }

    void itIsSettingUpUntilSlurmAnswers()
    {
        QCOMPARE(compactJson(json({"health", "e"})[0]["severity"]), R"("info")");
        QCOMPARE(kinds(), QStringList("setting-up"));
        must({"change", "e", "--var", loginOn(m_box.cluster("c").access.port), "--yes"});
        QCOMPARE(must({"setup-log", "e"}), "first step\nsecond step\n");
        QVERIFY(!kinds().contains("setting-up"));
        QCOMPARE(json({"show", "e"})["setting_up"], false);
    }

    void itsLoginIsHandedOverAndItsArchiveStaysInMemory()
    {
        const QJsonValue guests = json({"handover", "e"});
        QCOMPARE(guests["user"], "user[1-2]");
        const QString password = m_box.secret("e", guests["reference"].toString(), "password");
        QCOMPARE(password.count('-'), 3);
        QCOMPARE(filesWith(password.toUtf8(), m_box), QStringList());
        QVERIFY(json({"show", "e"})["outputs"]["archive_bytes"].toInt() > 0);
        QCOMPARE(must(Command{"find", {"-L", m_box.cluster("e").deployment.folder, "-name", "*.zip"}}), "");
    }

    void noChangeDropsANodeThatHasAJob()
    {
        VERIFY_HAS(must({"node", "power-up", "e", "simpl-compute-1", "--yes"}, 2), "it is always on");
        must({"node", "power-up", "e", "simpl-compute-2", "--yes"});
        QCOMPARE(isOn(), true);
        asConsumer("c", "sbatch --no-requeue -w simpl-compute-2 --wrap 'sleep 999'");
        QVERIFY(eventually(isRunning));

        VERIFY_HAS(must({"node", "power-down", "e", "simpl-compute-2", "--yes"}, 1), "still run");
        VERIFY_HAS(must({"change", "e", "--var", "image=second", "--yes"}, 1), "still run");
        QVERIFY(isRunning());
        QCOMPARE(isOn(), true);
        QCOMPARE(statusName("e"), "ready");
        QCOMPARE(conditionsOf("c").filter("drain"), QStringList());
    }

    void aNodeThatIsOffTakesNoJobAndIsNoProblem()
    {
        asConsumer("c", "scancel --me");
        must({"set", "busy_timeout", "60"});
        must({"node", "power-down", "e", "simpl-compute-2", "--yes"});
        QCOMPARE(isOn(), false);
        QCOMPARE(conditionsOf("c"), QStringList({"idle", "drained"}));
        QCOMPARE(kinds().filter("drain"), QStringList());

        must({"node", "power-up", "e", "simpl-compute-2", "--yes"});
        QVERIFY(eventually([] { return conditionsOf("c") == QStringList(2, "idle"); }));
    }

    void destroyTakesItsLoginsOutOfVault()
    {
        const QString id = m_box.cluster("e").deployment.id;
        must({"destroy", "e", "--yes"});
        QCOMPARE(each(json({"vault", "ls", "-r", "secret"}), "path").filter(id), QStringList());
    }
};

SUITE(DeclaredNodesTest, "declared_nodes")

} // namespace hpcdeck

#include "declared_nodes_test.moc"
