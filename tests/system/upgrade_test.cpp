#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

// A running cluster of release 0.2.0.
class UpgradeTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_boots;
    QString m_job;

    static QString boots()
    {
        const QString script = "cat /var/lib/cloud/data/instance-id; stat -c %y /proc/1";
        return asRoot("lab", script) + asRoot("lab", script, "simpl-compute-1");
    }

    static QString option(const QString& name)
    {
        return asConsumer("lab", "scontrol show config | sed -n 's/^" + name + " *= //p'");
    }

    QString jobState() const { return asConsumer("lab", "squeue -h -t all -o %T -j " + m_job); }

    QString moduleFile(const QString& name)
    {
        return m_box.cluster("lab").deployment.folder + "/catalog/hpc/" + name;
    }

private Q_SLOTS:
    void initTestCase()
    {
        const QString home = makePrivateFolder(m_box.path("home"));
        must(Command{"tar", {"--no-same-owner", "-xzf", fixture("home-0.2.0/home.tar.gz"), "-C", home}});
        must({"recover", "lab", "--yes"});
        // The fixture has no disks, so its head has no password yet.
        must({"rotate", "lab", "--yes"});
        m_boots = boots();
        m_job =
            asConsumer("lab", "printf mine >kept; "
                              "sbatch --parsable --no-requeue --wrap 'until [ -e go ]; do sleep 0.2; done'");
        QVERIFY(eventually([&] { return jobState() == "RUNNING"; }));
    }

    void itsPlanReplacesNoNodeAndLeavesNoTrace()
    {
        const QJsonValue plan = json({"upgrade", "lab", "--plan-only"});
        VERIFY_HAS(each(plan, "title").join('\n'), "Settings of simpl-compute-1, applied over SSH");
        QVERIFY(!each(plan, "action").contains("replace") && !each(plan, "action").contains("destroy"));
        QVERIFY(!each(plan, "title").contains("Munge key"));
        QVERIFY(!QFile::exists(moduleFile("configure/setup.tf")));
        QCOMPARE(json({"drift", "lab"}), QJsonArray());
    }

    void itKeepsItsNodesItsJobAndItsHome()
    {
        asRoot("lab", "echo MaxArraySize=77 >>/etc/slurm/slurm.conf");
        const Output upgrade = cli({"upgrade", "lab", "--yes"});
        QVERIFY2(upgrade.ok(), upgrade.err);
        VERIFY_HAS(upgrade.err, "No node is created or deleted.");
        VERIFY_HAS(upgrade.err, "until you set the input job_limits to on");
        QCOMPARE(boots(), m_boots);
        QCOMPARE(jobState(), "RUNNING");
        QCOMPARE(m_box.openSsh("lab", m_box.password("lab"), "cat kept").out, "mine");

        QCOMPARE(option("MpiDefault"), "pmix");
        QCOMPARE(option("MaxArraySize"), "77");
        QCOMPARE(option("SelectTypeParameters"), "CR_CPU");
        const QDir backups(m_box.cluster("lab").deployment.folder + "/backups");
        QCOMPARE(backups.entryList({"*-module"}).size(), 1);
        QCOMPARE(json({"upgrade", "lab", "--plan-only"}), QJsonArray());
        QCOMPARE(json({"rotate", "lab", "--yes"})[0]["version"], 3);
    }

    void jobLimitsWaitForTheRunningJob()
    {
        Server upgrading(hpcdeckCommand({"upgrade", "lab", "--limit-jobs", "--yes"}),
                         m_box.path("limits.log"));
        QVERIFY(eventually([] { return !json({"nodes", "lab", "state:drain"}).toArray().isEmpty(); }, 120));
        VERIFY_HAS(readText(m_box.path("limits.log")), "1 running job will be waited for: " + m_job);
        QCOMPARE(jobState(), "RUNNING");
        QCOMPARE(option("SelectTypeParameters"), "CR_CPU");

        asConsumer("lab", "touch go");
        QVERIFY(eventually([&] { return upgrading.exitCode().has_value(); }, 180));
        QVERIFY2(upgrading.exitCode() == 0, qPrintable(readText(m_box.path("limits.log"))));
        QCOMPARE(jobState(), "COMPLETED");
        QCOMPARE(option("SelectTypeParameters"), "CR_CPU_MEMORY");
        QCOMPARE(json({"health", "lab"}), QJsonArray());
        QVERIFY(defaultJobMemoryMb("lab") > 0);
        QCOMPARE(boots(), m_boots);
    }

    void anEditOfANodeScriptRunsItAgainAndShowsWhyItFails()
    {
        const QString script = moduleFile("configure/node/setup.sh");
        const QByteArray sound = readFile(script);
        writeFile(script, QByteArray(sound).replace("\ngpus=0\n", "\ngpus=0\nls /fixed\n"));
        const QString said = must({"recover", "lab", "--yes"}, 1);
        VERIFY_HAS(said, "cloud-init-output.log on simpl-head");
        VERIFY_HAS(said, "ls: cannot access '/fixed'");

        asRoot("lab", "touch /fixed");
        asRoot("lab", "touch /fixed", "simpl-compute-1");
        must({"recover", "lab", "--yes"});
        QCOMPARE(boots(), m_boots);
    }

    void itsHeadIsNotReplacedWhileHomeIsOnIt()
    {
        VERIFY_HAS(must({"node", "replace", "lab", "head", "--yes", "--consent", "replace-head"}, 2),
                   "upgrade lab --move-home");
        VERIFY_HAS(must({"destroy", "lab", "--keep-home", "--yes"}, 2), "upgrade lab --move-home");
        QCOMPARE(boots(), m_boots);
    }

    void theMoveWaitsForJobsAndSurvivesKills()
    {
        m_job = asConsumer(
            "lab", "rm go; sbatch --parsable --no-requeue --wrap 'until [ -e go ]; do sleep 0.2; done'");
        QVERIFY(eventually([&] { return jobState() == "RUNNING"; }));
        const QString waiting = asConsumer("lab", "sbatch --parsable --hold --wrap true");
        const auto killWhen = [&](const QStringList& command, const QString& condition) {
            Server running(hpcdeckCommand(command), m_box.path("move.log"));
            asRoot("lab", "timeout 150 sh -c 'until " + condition +
                              "; do sleep 0.01; done'; pkill -KILL -f '^bash /etc/hpc/setup.sh'");
            waitUntil(
                "it fails", [&] { return running.exitCode() == 1; }, 120);
        };
        killWhen({"upgrade", "lab", "--move-home", "--yes"}, "sinfo -h -o %T | grep -q draining");
        QCOMPARE(jobState(), "RUNNING");
        itsHeadIsNotReplacedWhileHomeIsOnIt();
        asConsumer("lab", "touch go");
        killWhen({"recover", "lab", "--yes"}, "[ -e /home/.hpc/moving ]");
        must({"recover", "lab", "--yes"});
        QCOMPARE(jobState(), "COMPLETED");
        QCOMPARE(json({"health", "lab"}), QJsonArray());
        QCOMPARE(boots(), m_boots);

        must({"node", "replace", "lab", "head", "--yes", "--consent", "replace-head"});
        QCOMPARE(asConsumer("lab", "squeue -h -o %i"), waiting);
        QCOMPARE(option("MaxArraySize"), "77");
    }

    void itStillBootsAfterAStop()
    {
        must({"stop", "lab", "--yes"});
        must({"start", "lab", "--yes"});
        QCOMPARE(asConsumer("lab", "srun cat kept"), "mine");
    }
};

SUITE(UpgradeTest, "upgrade")

} // namespace hpcdeck

#include "upgrade_test.moc"
