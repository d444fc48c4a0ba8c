#include "interruption.h"

#include "services/core/files.h"
#include "services/deploy/operation.h"
#include "tests/support/suites.h"

#include <csignal>

namespace hpcdeck {

Command createOnOvh()
{
    return hpcdeckCommand({"create", "c", "--provider", "ovh", "--account", "prod", "--requester", "r",
                           "--var", "region=GRA11", "--var", "compute_node_count=1", "--var",
                           "accounting=false", "--yes", "--consent", "local-state"});
}

void requireDestroyLeavesNothing(const OvhStandIn& cloud)
{
    must({"destroy", "c", "--yes", "--consent", "destroy-cloud"});
    QCOMPARE(cloud.resources(), QStringList());
    QCOMPARE(json({"list"}).toArray().size(), 0);
}

void addOrderRows()
{
    QTest::addColumn<QString>("call");
    QTest::addColumn<QString>("type");
    const auto add = [](const char* row, const QString& pathEnd, const QString& type) {
        QTest::newRow(row) << "POST .*/" + pathEnd + '$' << type;
    };
    add("key", "sshkey", "ovh_cloud_project_ssh_key");
    add("network", "network/private", "ovh_cloud_project_network_private");
    add("subnet", "subnet", "ovh_cloud_project_network_private_subnet_v2");
    add("gateway", "gateway", "ovh_cloud_project_gateway");
    add("address", "floating", "ovh_cloud_floating_ip");
    add("volume", "volume", "ovh_cloud_storage_block_volume");
    add("instance", "instance", "ovh_cloud_project_instance");
}

void interruptAndRecover(Interruption how)
{
    QFETCH(QString, call);
    QFETCH(QString, type);
    const Sandbox box;
    const OvhStandIn cloud(box, "light");
    cloud.addAccount("prod");
    cloud.fail({{"call", call}, {"done", true}, {"stall", how != Interruption::ServerError}});

    Server creating(createOnOvh(), box.path("create.log"));
    QVERIFY(eventually([&] { return cloud.wasCalled(call); }, 400));
    if (how == Interruption::Kill) {
        QCOMPARE(kill(readText(deploy::runFolderOf("c") + "/apply.pid").toInt(), SIGKILL), 0);
    } else if (how == Interruption::Stop) {
        creating.signalAll(SIGINT);
        // The provider cannot call a request back, and would wait three minutes for its answer.
        QVERIFY(eventually([&] { return readFile(box.path("create.log")).contains("Stopping OpenTofu"); }));
        cloud.steer("faults", QJsonArray());
    }
    QVERIFY(eventually([&] { return creating.exitCode().has_value(); }, 400));
    cloud.steer("faults", QJsonArray());
    QVERIFY(each(json({"cloud", "leftovers", "prod"}, 3), "type").contains(type));
    QVERIFY(each(json({"drift", "c"}, 3), "kind").contains("stray"));

    must({"recover", "c", "--yes"});
    QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
    QCOMPARE(cloud.bill(), QStringList({"floating_ip", "gateway", "instance", "instance", "volume"}));
    requireDestroyLeavesNothing(cloud);
}

} // namespace hpcdeck
