#include "services/core/files.h"
#include "services/tofu/events.h"
#include "services/tofu/tofu.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhModuleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OvhStandIn m_cloud{m_box};

    // The contract's own example, with these lines added to the call.
    void writeScript(const QString& region, const QString& more = {})
    {
        const QString script = R"(module "hpc" {
  source              = "./hpc/ovh"
  deployment_id       = "d1"
  region              = "%1"
  cloud_account       = "prod"
  requester_unique_id = "r1"
  compute_node_count  = 1
  %2
})";
        m_box.write("root/main.tf", script.arg(region, more).toUtf8());
    }

    QString plainTofu(const QStringList& arguments, int exitCode = 0)
    {
        Command command{tofu::tofuProgram(), arguments, m_box.path("root")};
        for (const QString& variable : m_cloud.variables()) {
            command.environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
        }
        return must(command, exitCode);
    }

    // No head answers, so all of it stops short of the SSH step.
    static QString machines() { return "-target=module.hpc.ovh_cloud_project_instance.compute"; }

    // What a plan does in the cloud, each as "ACTION TYPE.NAME".
    QString planned(const QStringList& targets = {machines()})
    {
        QStringList changes;
        for (const Change& change :
             tofu::TofuEvents::of(plainTofu(QStringList{"plan", "-json"} + targets).toUtf8()).changes) {
            if (change.address.startsWith("module.hpc.ovh_")) {
                changes << change.verb() + ' ' +
                               change.address.section('.', 2)
                                   .remove("ovh_cloud_")
                                   .remove("project_")
                                   .section('[', 0, 0);
            }
        }
        changes.sort();
        return changes.join(", ");
    }

private Q_SLOTS:
    void initTestCase()
    {
        copyFolder(fixture("../../resources/modules/hpc"), m_box.path("root/hpc"));
        writeScript("GRA11");
        plainTofu({"init"});
    }

    void itsOwnTestsPass()
    {
        must(Command{tofu::tofuProgram(), {"init"}, m_box.path("root/hpc/ovh")});
        VERIFY_HAS(must(Command{tofu::tofuProgram(), {"test", "-no-color"}, m_box.path("root/hpc/ovh")}),
                   "passed, 0 failed");
    }

    void theContractsExampleTakesItsProjectFromTheEnvironment()
    {
        writeScript("GRA11", "image = \"Windows 95\"");
        VERIFY_HAS(plainTofu({"plan", machines()}, 1), "has no image named");
        writeScript("GRA11");
        plainTofu({"apply", "-auto-approve", machines()});
        QCOMPARE(m_cloud.resources(),
                 QStringList({"floating_ip simpl-d1", "gateway simpl-d1", "instance simpl-d1-compute-1",
                              "instance simpl-d1-head", "network simpl-d1", "ssh_key simpl-d1",
                              "subnet simpl-d1", "volume simpl-d1-home"}));
        m_cloud.set({{"image_edition", 2}});
        QCOMPARE(planned(), "");
    }

    void aNewPrefixRenamesNoNetworkAndKeepsTheAddress()
    {
        writeScript("GRA11", "name_prefix = \"other\"");
        QCOMPARE(planned(), "add instance.compute, change storage_block_volume.home, destroy "
                            "instance.compute, replace instance.head, replace ssh_key.admin");
    }

    void aNewRegionIsRefusedForItsVolume()
    {
        writeScript("SBG5");
        VERIFY_HAS(plainTofu({"plan", "-no-color", machines()}, 1).simplified(),
                   "is in GRA11, and cannot move");
    }

    void theVolumeGrowsAndAGroupComesWithNoOtherChange()
    {
        writeScript("GRA11", "home_size_gb = 200\nnode_groups = { gpu = { count = 1, flavor = \"l4-90\" } }");
        QCOMPARE(planned(), "add instance.compute, change storage_block_volume.home");
    }

    void aNewFlavorOrImageReplacesTheMachinesThatHaveIt()
    {
        writeScript("GRA11", "head_flavor = \"d2-2\"");
        QCOMPARE(planned(), "replace instance.head");
        writeScript("GRA11", "compute_flavor = \"l4-90\"");
        QCOMPARE(planned(), "replace instance.compute");
        writeScript("GRA11", "image = \"Debian 13\"");
        QCOMPARE(planned(), "replace instance.compute, replace instance.head");
    }

    void onlyANewVolumeIsAttachedAnew()
    {
        const QString attachment = "-target=module.hpc.terraform_data.attachment";
        writeScript("GRA11");
        plainTofu({"apply", "-auto-approve", attachment});
        writeScript("GRA11", "home_size_gb = 200");
        plainTofu({"apply", "-auto-approve", attachment, machines(),
                   "-target=module.hpc.ovh_cloud_storage_block_volume.home"});
        QVERIFY(!m_cloud.wasCalled("/detach$"));
        QCOMPARE(planned(), "");

        m_cloud.steer("remove", QJsonObject{{"id", m_cloud.idOf("volume")}});
        QCOMPARE(planned(), "add storage_block_volume.home, replace instance.compute");
        plainTofu({"apply", "-auto-approve", attachment, machines()});
        QVERIFY(m_cloud.wasCalled(m_cloud.idOf("volume") + "/attach$"));
    }

    void anAddressThatIsMadeAnewTakesOnlyTheHeadWithIt()
    {
        m_cloud.steer("remove", QJsonObject{{"id", m_cloud.idOf("floating_ip")}});
        QCOMPARE(planned(), "add floating_ip.head, replace instance.head");
    }

    void theStateOfTheLastReleaseKeepsItsMachines()
    {
        plainTofu({"destroy", "-auto-approve"});
        QVERIFY(QDir(m_box.path("root/hpc")).removeRecursively());
        must(Command{"tar", {"--no-same-owner", "-xzf", fixture("hpc-0188c91.tar.gz")}, m_box.path("root")});
        writeScript("GRA11");
        plainTofu({"init"});
        plainTofu({"apply", "-auto-approve", machines()});

        QVERIFY(QDir(m_box.path("root/hpc")).removeRecursively());
        copyFolder(fixture("../../resources/modules/hpc"), m_box.path("root/hpc"));
        plainTofu({"init"});
        const QString changes = planned({});
        QVERIFY2(!changes.contains("instance"), qPrintable(changes));
    }
};

SUITE(OvhModuleTest, "ovh_module")

} // namespace hpcdeck

#include "ovh_module_test.moc"
