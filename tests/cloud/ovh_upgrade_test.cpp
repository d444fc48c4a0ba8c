#include "services/core/files.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// A cluster of the module of 0188c91, on virtual machines, whose /home moves to a volume.
class OvhUpgradeTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    OvhStandIn m_cloud{m_box, "virtual"};
    QString m_job;
    QString m_files;

    static QString stateOf(const QString& job) { return asConsumer("c", "squeue -h -t all -o %T -j " + job); }
    static QString files()
    {
        return asRoot("c", "cd /home/simpl_user/data; ls -lan --full-time *; md5sum big");
    }
    static QStringList recover() { return {"recover", "c", "--yes"}; }

private Q_SLOTS:
    void initTestCase()
    {
        m_cloud.addAccount("prod");
        const QString root = m_box.path("root");
        must(Command{"tar",
                     {"--no-same-owner", "-xzf", fixture("hpc-0188c91.tar.gz"), "-C",
                      makePrivateFolder(root + "/catalog")}});
        m_box.write("root/main.tf", R"(module "hpc" {
  source              = "./catalog/hpc/ovh"
  deployment_id       = "11111111-2222-3333-4444-555555555555"
  region              = "GRA11"
  cloud_account       = "prod"
  requester_unique_id = "r1"
  compute_node_count  = 1
  compute_cpus        = 1
  image               = "Debian 13"
  head_flavor         = "d2-2"
  compute_flavor      = "d2-2"
  accounting          = true
})");
        Command command{tofu::tofuProgram(), {"init"}, root};
        for (const QString& variable : m_cloud.variables()) {
            command.environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
        }
        must(command);
        command.arguments = {"apply", "-auto-approve"};
        must(command);
        must({"adopt", "c", root, "--account", "prod", "--yes"});
        asConsumer("c", "mkdir data; cd data; head -c 200M /dev/urandom >big; ln big twin; ln -s big link; "
                        "echo x >'a b'; chmod 600 'a b'; srun -J first true");
        m_files = files();
        m_job =
            asConsumer("c", "sbatch --parsable --no-requeue --wrap 'until [ -e /tmp/go ]; do sleep 1; done'");
        QVERIFY(eventually([&] { return stateOf(m_job) == "RUNNING"; }, 120));
    }

    void anUpgradeKeepsItsMachinesAndItsJob()
    {
        const QStringList resources = m_cloud.resources();
        const QString node = m_cloud.idOf("instance", "-compute-1");
        must({"upgrade", "c", "--yes"});
        QCOMPARE(m_cloud.resources(), resources);
        QCOMPARE(m_cloud.idOf("instance", "-compute-1"), node);
        QCOMPARE(stateOf(m_job), "RUNNING");
        asRoot("c", "touch /tmp/go", "simpl-compute-1");
    }

    void aCopyThatDiffersIsNotUsed()
    {
        asRoot("c",
               R"(printf '#!/bin/sh\n/bin/cp "$@" && rm -f /run/hpc-volume/*/data/link\n' |
install /dev/stdin /usr/local/bin/cp)");
        VERIFY_HAS(must({"upgrade", "c", "--move-home", "--yes"}, 1), "The copy of /home differs");
        asRoot("c", "rm /usr/local/bin/cp");
        QCOMPARE(files(), m_files);
        QCOMPARE(asConsumer("c", "srun touch written; srun ls written"), "written");
    }

    void aPowerCutDuringTheCopyLosesNothing()
    {
        Server moving(hpcdeckCommand(recover()), m_box.path("move.log"));
        asRoot("c", "setsid sh -c 'until pgrep -f \"^cp -a -t\"; do sleep 0.1; done; echo b "
                    ">/proc/sysrq-trigger' >/dev/null 2>&1 &");
        QVERIFY(eventually([&] { return moving.exitCode() == 1; }, 900));
        QVERIFY(
            eventually([&] { return succeeds([] { asConsumer("c", "touch after-the-cut; sinfo"); }); }, 600));

        must(recover());
        QCOMPARE(asRoot("c", "findmnt -no LABEL /home"), "hpc-home");
        QCOMPARE(files(), m_files);
        QCOMPARE(asConsumer("c", "srun ls after-the-cut written"), "after-the-cut\nwritten");
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void aNewFlavorOfTheHeadThenKeepsAll()
    {
        const QString node = m_cloud.idOf("instance", "-compute-1");
        must({"change", "c", "--var", "head_flavor=t0-2", "--yes", "--consent", "replace-head"});
        QCOMPARE(m_cloud.idOf("instance", "-compute-1"), node);
        QCOMPARE(files(), m_files);
        QCOMPARE(asConsumer("c", "srun sacct -nX -S now-1day -o state --name first"), "COMPLETED");
    }
};

SUITE(OvhUpgradeTest, "ovh_upgrade")

} // namespace hpcdeck

#include "ovh_upgrade_test.moc"
