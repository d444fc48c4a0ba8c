#include "contract.h"
#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/cloud_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// A script that gives only the contract's required inputs, under plain tofu.
class ContractExampleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    CloudStandIn m_cloud{m_box, testedCloud(), "light"};

    QString plainTofu(const QStringList& arguments)
    {
        Command command{tofu::tofuProgram(), arguments, m_box.path("root"), tofu::tofuEnvironment()};
        for (const QString& variable : m_cloud.variables()) {
            command.environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
        }
        return must(command);
    }

private Q_SLOTS:
    void itIsAppliedRenewedAndDestroyed()
    {
        copyFolder(catalog::builtInFolder() + "/hpc", m_box.path("root/hpc"));
        const QString script = R"(variable "marker" { default = "1" }
module "hpc" {
  source              = "./hpc/%1"
  deployment_id       = "d1"
  region              = "%2"
  cloud_account       = "prod"
  requester_unique_id = "r1"
  credentials_version = var.marker
}
output "all" { value = module.hpc }
)";
        m_box.write("root/main.tf", script.arg(testedCloud(), m_cloud.fact("region").toString()).toUtf8());
        deploy::DeploymentFolder({.folder = m_box.path("root")}).linkProviders();
        plainTofu({"init"});
        plainTofu({"apply", "-auto-approve", "-no-color"});
        const QJsonObject outputs = parseJsonObject(plainTofu({"output", "-json", "all"}), "The output");
        QCOMPARE(outputs.keys(),
                 QStringList({"credentials_ref", "head_node_hostname", "head_node_ip", "ssh_port", "vmIps"}));
        const QString folder = testedCloud() + "/prod/r1/";
        QCOMPARE(outputs["credentials_ref"], "secret/" + folder + "simpl_user");
        const auto entry = [&](const QString& name) {
            return m_vault.call("GET", "secret/data/" + folder + name).value("data")["data"].toObject();
        };
        QCOMPARE(entry("simpl_user").keys(), QStringList({"host", "password", "port", "username"}));
        QCOMPARE(entry("simpl_user").value("host"), outputs["head_node_ip"]);
        QCOMPARE(entry("admin").keys(), QStringList({"ssh_private_key", "ssh_public_key", "username"}));
        QCOMPARE(m_cloud.bill(), m_cloud.billWith(3));
        plainTofu({"plan", "-detailed-exitcode", "-no-color"});

        const QJsonValue password = entry("simpl_user").value("password");
        const QString renewal = plainTofu({"apply", "-auto-approve", "-no-color", "-var=marker=2"});
        VERIFY_HAS(renewal, "Resources: 2 added, 1 changed, 2 destroyed");
        QVERIFY(entry("simpl_user").value("password") != password);

        plainTofu({"destroy", "-auto-approve", "-no-color"});
        QCOMPARE(m_cloud.resources(), QStringList());
    }
};

SUITE(ContractExampleTest, "contract_example")

} // namespace hpcdeck

#include "contract_example_test.moc"
