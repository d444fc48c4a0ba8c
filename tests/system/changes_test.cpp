#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

class ChangesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_password;

    static QStringList nodeNames() { return each(json({"nodes", "c"}), "name"); }
    static QString headInstance() { return asRoot("c", "cat /var/lib/cloud/data/instance-id"); }
    QString fileInHome() { return m_box.openSsh("c", m_password, "cat kept").out; }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--yes"});
        m_password = m_box.password("c");
        must({"ssh", "c", "--", "printf mine >kept"});
    }

    void growsAndShrinksWithoutTouchingTheHead()
    {
        const QString head = headInstance();
        must({"change", "c", "--var", "compute_node_count=4", "--yes"});
        QCOMPARE(nodeNames().size(), 4);
        must({"ssh", "c", "--", "sbatch -w simpl-compute-4 --no-requeue --wrap 'sleep 999'"});
        QVERIFY(eventually([] { return each(json({"jobs", "c"}), "state") == QStringList("RUNNING"); }));

        const Output plan = cli({"change", "c", "--var", "compute_node_count=1", "--plan-only"});
        VERIFY_HAS(plan.out, "destroy\tCompute node simpl-compute-4");
        VERIFY_HAS(plan.err, "1 running job would be lost: 1 (simpl_user)");
        QCOMPARE(json({"drift", "c"}).toArray().size(), 0);

        VERIFY_HAS(cli({"change", "c", "--var", "compute_node_count=1", "--yes"}).err,
                   "Draining simpl-compute-[2-4]");
        QCOMPARE(nodeNames(), QStringList("simpl-compute-1"));
        must({"change", "c", "--var", "compute_node_count=0", "--yes"});
        QCOMPARE(nodeNames(), QStringList());
        must({"change", "c", "--var", "compute_node_count=1", "--yes"});
        QCOMPARE(headInstance(), head);
        QCOMPARE(fileInHome(), "mine");
        QVERIFY(QDir(m_box.cluster("c").deployment.folder + "/backups").entryList(QDir::Files).size() >= 4);
    }

    void aRefusedChangeLeavesNoTrace()
    {
        VERIFY_HAS(must({"change", "c", "--var", "compute_cpus=0", "--yes"}, 2), "compute_cpus");
        const QString said = must({"change", "c", "--var", "cluster_cidr=10.9.0.0/24", "--yes"}, 2);
        VERIFY_HAS(said, "/home is lost");
        VERIFY_HAS(said, "--consent replace-head");
        must({"tofu", "c", "--", "plan", "-detailed-exitcode"});
        QCOMPARE(statusName("c"), "ready");
    }

    void aDeadNodeIsDriftAndCanBeReplaced()
    {
        asRoot("c", "touch /old-disk", "simpl-compute-1");
        crash(m_box.cluster("c"), "nodes/simpl-compute-1");
        QCOMPARE(each(json({"drift", "c"}, 3), "subject"), QStringList("simpl-compute-1"));
        must({"node", "replace", "c", "simpl-compute-1", "--yes"});
        asRoot("c", "test ! -e /old-disk", "simpl-compute-1");
        QCOMPARE(must({"ssh", "c", "--", "srun cat kept"}), "mine");
    }

    void afterARebootItIsStoppedAndRecoversWithItsHome()
    {
        crash(m_box.cluster("c"), "network");
        must({"vault", "stop"});
        QCOMPARE(statusName("c"), "stopped");
        VERIFY_HAS(must({"nodes", "c"}, 1), "hpcdeck recover c");
        must({"recover", "c", "--yes"});
        QCOMPARE(statusName("c"), "ready");
        QCOMPARE(m_box.openSsh("c", m_password, "srun cat kept").out, "mine");
    }

    void aRecreatedHeadGetsThePasswordAgain()
    {
        const QString head = headInstance();
        must({"node", "replace", "c", "simpl-head", "--yes"}, 2);
        must({"node", "replace", "c", "simpl-head", "--yes", "--consent", "replace-head"});
        QVERIFY(headInstance() != head);
        QCOMPARE(m_box.openSsh("c", m_password, "ls; srun hostname").out, "simpl-compute-1\n");
    }
};

SUITE(ChangesTest, "changes")

} // namespace hpcdeck

#include "changes_test.moc"
