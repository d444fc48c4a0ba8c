#include "services/catalog/hcl.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/entries.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

// The ready entry, with Cluster Toolkit's own modules and Google's real provider and gcloud.
class RealToolkitTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "google", "records"};
    QString m_values = m_box.write("c.tfvars", R"(project_id = "research"
region = "europe-west4"
zone   = "europe-west4-a"
more = {
  node_sets = {
    small = { machine_type = "n2-standard-2", node_count_static = 1 }
    spot  = { machine_type = "c2-standard-8" }
  }
  partitions = { mixed = { node_sets = ["small", "nodeset"] } }
}
controller = {
  disk_size_gb              = 77
  disk_type                 = "pd-balanced"
  static_ips                = ["10.0.0.200"]
  tags                      = ["ours"]
  metadata                  = { note = "$${not} \"a\" template" }
  advanced_machine_features = { threads_per_core = 2 }
})");

    // As the provider has read it from the cloud.
    static QJsonValue controller()
    {
        const QJsonValue state =
            QJsonDocument::fromJson(
                cli({"tofu", "c", "--consent", "show-secrets", "--", "state", "pull"}).out)
                .object();
        for (const QJsonValue resource : state["resources"].toArray()) {
            if (resource["type"] == "google_compute_instance_from_template" &&
                resource["name"] == "controller") {
                return resource["instances"][0]["attributes"];
            }
        }
        return {};
    }

private Q_SLOTS:
    void initTestCase()
    {
        useLocalSources();
        enterWorldOf(m_cloud, m_box);
        addGoogleAccount(m_cloud, m_box);
        m_cloud.set({{"modules", QJsonObject{{"network", "13.1.0"},
                                             {"address", "4.4.0"},
                                             {"cloud-router", "7.4.0"},
                                             {"cloud-storage", "12.3.0"}}}});
    }

    void theFormHasEachOfTheControllersInputs()
    {
        const QString contract =
            readText(sharedFile("contracts/slurm-gcp-controller-variables.txt")).section('\n', 1);
        const QStringList inputs = each(json({"module", "inputs", "slurm-gcp"}), "name");
        QStringList missing;
        for (const catalog::hcl::Block& variable :
             catalog::hcl::parse(contract, "contract").blocksOf("variable")) {
            if (!inputs.contains("controller." + variable.labels.first()) &&
                !inputs.contains(variable.labels.first())) {
                missing << variable.labels.first();
            }
        }
        QCOMPARE(missing, QStringList());
    }

    void aKilledCreateIsRecovered()
    {
        killAtCall(createFrom("slurm-gcp", m_values), "POST .*/subnetworks$", m_cloud, m_box);
        killAtCall({"recover", "c", "--yes"}, "POST .*/zones/[^/]+/instances$", m_cloud, m_box);
        must({"recover", "c", "--yes"});
        QCOMPARE(m_cloud.bill(), QStringList({"filestore", "instances", "instances"}));
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(json({"show", "c"})["setting_up"], true);
    }

    void itHasItsNodeSetsAndPartitionsAndTheControllersInputs()
    {
        QCOMPARE(m_cloud.resources().filter("instanceTemplates c-compute").size(), 3);
        for (const char* partition : {"compute", "mixed", "spot"}) {
            QVERIFY2(m_cloud.resources().contains(QString("storage %1.yaml").arg(partition)), partition);
        }
        const QJsonValue made = controller();
        QCOMPARE(made["boot_disk"][0]["initialize_params"][0]["size"], 77);
        QCOMPARE(made["network_interface"][0]["network_ip"], "10.0.0.200");
        QCOMPARE(made["advanced_machine_features"][0]["threads_per_core"], 2);
        QVERIFY(made["tags"].toArray().contains("ours"));
        VERIFY_HAS(must({"tofu", "c", "--", "show", "-no-color"}), R"("${not} \"a\" template")");
    }

    void aChangeThatLosesSomethingNeedsConsent()
    {
        m_cloud.steer("autoscale", QJsonObject{{"count", 1}});
        const auto change = [](const QString& input) {
            return QStringList{"change", "c", "--var", input, "--yes"};
        };
        VERIFY_HAS(must(change("controller.disk_size_gb=80"), 2),
                   "The controller is deleted, with its boot disk");
        VERIFY_HAS(must(change("homefs.filestore_share_name=other"), 2), "everything in /home");
        const QStringList fewer =
            change(R"(more.node_sets={small={machine_type="n2-standard-2",node_count_static=1}})");
        VERIFY_HAS(must(fewer, 2), "The running nodes of the node set spot are deleted");
        // gcloud deletes that set's node, with the account's login.
        must(fewer + QStringList{"--consent", "lose-data"});
        QCOMPARE(m_cloud.resources().filter(QRegularExpression("^instances c-(nodeset|small|spot)")),
                 QStringList({"instances c-nodeset-0", "instances c-small-0"}));
    }

    void destroyTakesTheAutoscalersNodesToo() { requireDestroyLeavesNothing(m_cloud); }
};

SUITE(RealToolkitTest, "real_toolkit")

} // namespace hpcdeck

#include "real_toolkit_test.moc"
