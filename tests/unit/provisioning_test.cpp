#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/catalog/values.h"
#include "services/cloud/accounts.h"
#include "services/credentials/password.h"
#include "services/credentials/rotate.h"
#include "services/deploy/killed_run.h"
#include "services/deploy/script.h"
#include "services/tofu/events.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QStringEncoder>

namespace hpcdeck {

class ProvisioningTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Warnings m_warnings;

    static catalog::Module local() { return catalog::module("hpc", "local"); }

    QStringList faultyInputs(QJsonObject values)
    {
        for (const char* required : {"deployment_id", "cloud_account", "requester_unique_id"}) {
            values[required] = values.value(required).toString("x");
        }
        QStringList inputs;
        for (const catalog::Problem& problem : catalog::checkValues(local(), values)) {
            inputs << problem.input;
        }
        return inputs;
    }

    QString accountIn(const QByteArray& content)
    {
        QStringList pairs;
        for (const auto& [name, value] : cloud::readAccountFile("ovh", m_box.write("account", content))) {
            pairs << name + '=' + QString::fromUtf8(value.reveal());
        }
        return pairs.join(' ');
    }

private Q_SLOTS:
    void theModuleRefusesEachBadInputOnItsField()
    {
        QCOMPARE(faultyInputs({}), QStringList());
        QCOMPARE(faultyInputs({{"cluster_cidr", "10.0.0.0/26"}, {"compute_node_count", 3}}), QStringList());
        QCOMPARE(faultyInputs({{"cluster_cidr", "10.0.0.0/26"}, {"compute_node_count", 4}}),
                 QStringList("cluster_cidr"));
        for (const auto& [input, value] :
             QList<std::pair<QString, QJsonValue>>{{"username", "admin"},
                                                   {"username", "root"},
                                                   {"username", "simpladmin"},
                                                   {"username", "a b"},
                                                   {"compute_node_count", -1},
                                                   {"compute_node_count", 1.5},
                                                   {"compute_node_count", "two"},
                                                   {"compute_cpus", 0},
                                                   {"cluster_cidr", "10.0.0.5/24"},
                                                   {"cluster_cidr", "nonsense"},
                                                   {"cluster_cidr", "::/24"},
                                                   {"name_prefix", "A_b"},
                                                   {"requester_unique_id", "../x"}}) {
            QCOMPARE(faultyInputs({{input, value}}), QStringList(input));
        }
    }

    void valuesFilesReadAsPeopleSaveThem()
    {
        const QString text = "# mine\r\ncompute_node_count = 3 // three\r\nimage = \"é $${x}\"\r\n";
        const QJsonObject expected{{"compute_node_count", 3}, {"image", "é ${x}"}};
        const QString withMark = m_box.write("v.tfvars", "\xef\xbb\xbf" + text.toUtf8());
        QCOMPARE(catalog::gatherValues(local(), {withMark}, {}, m_warnings), expected);
        QCOMPARE(catalog::gatherValues(local(),
                                       {m_box.write("v.json", "\xef\xbb\xbf{\"image\": \"é ${x}\"}")},
                                       {"compute_node_count=3"}, m_warnings),
                 expected);
        VERIFY_HAS(errorOf([&] {
                       catalog::gatherValues(local(), {m_box.write("v.tfvars", "\nimage = bare\n")}, {},
                                             m_warnings);
                   }).text(),
                   "v.tfvars:2");
        VERIFY_HAS(errorOf([&] {
                       catalog::gatherValues(local(), {}, {"compute_nodes_count=3"}, m_warnings);
                   }).text(),
                   "Did you mean compute_node_count?");
    }

    void valuesFilesAreJudgedAsByOpenTofu()
    {
        const auto read = [&](const QString& name, const QByteArray& content) {
            return catalog::gatherValues(local(), {m_box.write(name, content)}, {}, m_warnings);
        };
        const QJsonObject known{{"compute_cpus", 4}};
        QCOMPARE(read("v.json", R"({"//": "mine", "//": "too", "compute_cpus": 4})"), known);
        QCOMPARE(m_warnings.texts, QStringList());
        QCOMPARE(read("v.tfvars", "compute_cpus = 4\nof_another_module = 1\n"), known);
        VERIFY_HAS(m_warnings.texts.value(0), "of_another_module");

        VERIFY_HAS(errorOf([&] { read("v.tfvars", "compute_cpus = 1\ncompute_cpus = 2\n"); }).text(),
                   "twice");
        VERIFY_HAS(errorOf([&] { read("v.json", R"({"compute_cpus": 1, "compute_cpus": 2})"); }).text(),
                   "twice");
        const QByteArray wide =
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(u"a = 1");
        for (const QByteArray& content : {QByteArray("image = \"caf\xe9\"\n"), wide}) {
            VERIFY_HAS(errorOf([&] { read("v.tfvars", content); }).text(), "not UTF-8");
        }
    }

    void anExportedValueStaysThatText()
    {
        const QString nasty = "${file(\"x\")} %{if} $${a} \"q\" \\ \n\b {UUID}";
        const QString script = deploy::fillPlaceholders(
            deploy::scriptFor(local(), {{"image", nasty}}), "f",
            {{"HPC_SOURCE", "s"}, {"UUID", "u"}, {"CLOUD_ACCOUNT", "a"}, {"REQUESTER_UNIQUE_ID", "r"}});
        const QString written = catalog::hcl::parse(script, "f").blocks.first().expression("image");
        QCOMPARE(catalog::gatherValues(local(), {m_box.write("v.tfvars", "image = " + written.toUtf8())}, {},
                                       m_warnings)["image"]
                     .toString(),
                 nasty);
    }

    void anUnknownPlaceholderNamesItsLine()
    {
        QCOMPARE(deploy::fillPlaceholders("# {NOTE}\na = \"{UUID} $${HOME}\"", "f", {{"UUID", "u"}}),
                 "# {NOTE}\na = \"u $${HOME}\"");
        VERIFY_HAS(errorOf([] {
                       deploy::fillPlaceholders("\n\na = \"{UID}\"", "main.tf", {{"UUID", "u"}});
                   }).text(),
                   "main.tf:3 has the unknown placeholder {UID}");
        VERIFY_HAS(errorOf([] { catalog::hcl::parse("a = 1\nb {\n c = \"x\n}", "f.tf"); }).text(), "f.tf:3");
        VERIFY_HAS(errorOf([] { catalog::hcl::parse("a = " + QString(100'000, '['), "f.tf"); }).text(),
                   "deeper than 64");
    }

    void accountFilesReadAsPeopleSaveThem()
    {
        const QString expected = "OVH_APPLICATION_KEY=k#1 OVH_ENDPOINT=ovh-eu";
        QCOMPARE(accountIn("\xef\xbb\xbf"
                           "export OVH_ENDPOINT = \"ovh-eu\" # "
                           "mine\r\n\r\nOTHER=1\r\nOVH_APPLICATION_KEY=k#1  # key\r\n"),
                 expected);
        QCOMPARE(accountIn("; "
                           "conf\n[default]\nendpoint=ovh-eu\n[ovh-ca]\napplication_key=no\n[ovh-eu]"
                           "\napplication_key='k#1'\n"),
                 expected);
        QCOMPARE(accountIn("[ovh-eu]\napplication_key: k#1"), expected);
        const QString said = errorOf([&] { accountIn("\nOVH_CONSUMER_KEY=\"hunter2\n"); }).text();
        QVERIFY2(said.contains("account:2") && !said.contains("hunter2"), qPrintable(said));
    }

    void aRenewalRefusesAnyPlanButItsOwn()
    {
        const store::Deployment deployment{.moduleCall = "c",
                                           .entryAddresses = {"module.c.vault_kv_secret_v2.admin"}};
        const Change password{"module.c.module.common.random_password.consumer", Change::Action::Replace};
        const auto verdict = [&](const QList<Change>& changes) {
            return errorOf([&] {
                       credentials::requireOnlyCredentialChanges({{}, changes}, deployment);
                   })
                .text();
        };
        const QList<Change> renewal{
            password, {"module.c.terraform_data.set_password"}, {"module.c.vault_kv_secret_v2.admin"}};
        QVERIFY(succeeds([&] { credentials::requireOnlyCredentialChanges({{}, renewal}, deployment); }));
        VERIFY_HAS(verdict({}), "no new password");
        VERIFY_HAS(verdict({password, {"module.c.terraform_data.head", Change::Action::Replace}}),
                   "replace module.c.terraform_data.head");
        VERIFY_HAS(verdict({password, {"module.other.random_password.db"}}), "module.other");
        QCOMPARE(QStringList({credentials::nextMarker("1", ""), credentials::nextMarker("9", "10"),
                              credentials::nextMarker("2026-09", ""), credentials::nextMarker("blue", "")}),
                 QStringList({"2", "11", "2026-10", "blue-2"}));
    }

    void aFailedSetUpIsToldByItsNodesLog()
    {
        const auto printed = [](const QByteArray& line) {
            return R"({"type":"provision_progress","hook":{"resource":{"addr":"a.b"},"output":")" + line +
                   "\"}}\n";
        };
        const QByteArray failed = R"({"type":"diagnostic","diagnostic":)"
                                  R"({"severity":"error","summary":"remote-exec error","address":"a.b"}})";
        const QByteArray events = printed("Connected!") + printed("hpc-log: E: no mirror") + failed;
        const Error error = tofu::TofuEvents::of(events).failure("It failed.", {});
        QCOMPARE(error.why(), "E: no mirror");
        QCOMPARE(error.topic(), Error::Topic::NodeSetUp);
        VERIFY_HAS(tofu::TofuEvents::of(failed).failure("It failed.", {}).cause(), "remote-exec error");
    }

    void leftoversAreWhatACloudMayHoldAndTheStateLacks()
    {
        const QJsonObject begun{{"module.c.ovh_cloud_floating_ip.head", "192.0.2.1"},
                                {"module.c.ovh_cloud_project_instance.compute[\"a.b\"]", ""},
                                {"module.c.ovh_cloud_project_gateway.cluster", "g"},
                                {"module.c.tls_private_key.admin", "k"}};
        const Cluster cluster{.name = "lab",
                              .deployment = {.leftovers = deploy::leftoversAmong(
                                                 begun, {"module.c.ovh_cloud_project_gateway.cluster"}),
                                             .resourceId = "d1"}};
        const QStringList lines = deploy::describeLeftovers(cluster);
        QCOMPARE(lines.size(), 2);
        VERIFY_HAS(lines[0],
                   "hpcdeck tofu lab -- import module.c.ovh_cloud_floating_ip.head PROJECT/192.0.2.1");
        VERIFY_HAS(lines[1], "may exist. Delete it in the cloud's console, where its name holds d1");
    }
};

SUITE(ProvisioningTest, "provisioning")

} // namespace hpcdeck

#include "provisioning_test.moc"
