#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>

namespace hpcdeck {

// A running cluster of the module of 0188c91, which plain `tofu` brings to today's.
class PlainUpgradeTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};

    void plainTofu(const QStringList& arguments)
    {
        must(Command{tofu::tofuProgram(), arguments, m_box.path("root"), tofu::tofuEnvironment()});
    }

    void apply(const QString& more = {})
    {
        const QString script = R"(module "hpc" {
  source              = "./catalog/hpc/local"
  deployment_id       = "plain"
  cloud_account       = "a"
  requester_unique_id = "r"
  compute_node_count  = 1
  ssh_port            = 19423
  accounting          = true
  %1
})";
        m_box.write("root/main.tf", script.arg(more).toUtf8());
        plainTofu({"init"});
        plainTofu({"apply", "-auto-approve"});
        plainTofu({"plan", "-detailed-exitcode"});
    }

    static QString boots()
    {
        return asRoot("c", "stat -c %y /proc/1") + asRoot("c", "stat -c %y /proc/1", "simpl-compute-1");
    }

private Q_SLOTS:
    void noNodeIsReplacedAndHomeMovesOnlyWhenAsked()
    {
        const QString modules = makePrivateFolder(m_box.path("root/catalog"));
        must(Command{"tar", {"--no-same-owner", "-xzf", fixture("hpc-0188c91.tar.gz"), "-C", modules}});
        deploy::DeploymentFolder({.folder = m_box.path("root")}).linkProviders();
        apply();
        must({"adopt", "c", m_box.path("root"), "--yes"});
        const QString job = asConsumer("c", "srun -J first true; sbatch --parsable --no-requeue --wrap "
                                            "'until [ -e go ]; do sleep 0.2; done'");
        const auto state = [&] { return asConsumer("c", "squeue -h -t all -o %T -j " + job); };
        QVERIFY(eventually([&] { return state() == "RUNNING"; }));
        const QString before = boots();

        QDir(modules + "/hpc").removeRecursively();
        copyFolder(catalog::builtInFolder() + "/hpc", modules + "/hpc");
        const QString group = "node_groups = { gpu = { count = 1 } }\n";
        apply(group);
        QCOMPARE(boots(), before);
        QCOMPARE(state(), "RUNNING");
        QCOMPARE(asConsumer("c", "srun hostname; srun -p gpu hostname"), "simpl-compute-1\nsimpl-gpu-1");
        asRoot("c", "test ! -e /home/.hpc");

        asConsumer("c", "touch go");
        apply(group + "move_home = true");
        apply(group);
        QCOMPARE(boots(), before);
        asRoot("c", "test -d /home/.hpc/system/database/slurm_acct_db");
        QCOMPARE(asConsumer("c", "srun sacct -nX -o state --name first"), "COMPLETED");
    }
};

SUITE(PlainUpgradeTest, "plain_upgrade")

} // namespace hpcdeck

#include "plain_upgrade_test.moc"
