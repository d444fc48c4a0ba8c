#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/catalog/entry.h"
#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/catalog/traits.h"
#include "services/catalog/values.h"
#include "services/cloud/clouds.h"
#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

class CatalogTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Warnings m_warnings;
    int m_folders = 0;

    QString folderWith(const QByteArray& text, const QString& file = "main.tf")
    {
        return QFileInfo(m_box.write(QString("m%1/%2").arg(++m_folders).arg(file), text)).path();
    }
    QString git(const QStringList& arguments)
    {
        return must(Command{"git",
                            QStringList{"-c", "user.name=t", "-c", "user.email=t@example.org"} + arguments,
                            m_box.path("repo")})
            .trimmed();
    }
    static QString problemsOf(const catalog::Module& module, const QByteArray& values)
    {
        QStringList lines;
        for (const catalog::Problem& problem :
             catalog::checkValues(module, parseJsonObject(values, "values"))) {
            lines << problem.path.join('.') + ": " + problem.message;
        }
        return lines.join('\n');
    }
    QString accountIn(const QString& cloud, const QByteArray& content, const QString& name = {})
    {
        QStringList pairs;
        for (const auto& [variable, value] :
             cloud::readAccountFile(cloud, m_box.write("account", content), name)) {
            pairs << variable + '=' + QString::fromUtf8(value.reveal());
        }
        return pairs.join(' ');
    }

private Q_SLOTS:
    void namesTellSecrets()
    {
        for (const char* name : {"guest_passwd", "tfe_token", "eyaml_key", "ldapAdminSecretKey",
                                 "DB_PASSWORD", "ldap_pass", "private_key_pem", "apiKey", "client-secret",
                                 "credentials", "secret_value", "htpassword", "vault_secret_id"}) {
            QVERIFY2(catalog::isSecretName(name), name);
        }
        for (const char* name :
             {"passwordExpirationWarningDays", "public_keys", "dkim_public_key", "credentials_version",
              "credentials_ref", "secret_name", "key", "kms_key", "enable_private_nodes",
              "authn_htpasswd_filename", "key_timeout", "bypass", "keyring", "ldapAdminVaultId"}) {
            QVERIFY2(!catalog::isSecretName(name), name);
        }
    }

    void inputsAreReadHoweverTheyAreWritten()
    {
        m_box.write("shared/variables.tf", "\xef\xbb\xbfvariable \"z\" {\r\n  description = <<-E\r\n    a { "
                                           "b\r\n  E\r\n}\r\nvariable y {\r\n"
                                           "  type = object({ b = optional(list(number), [1, /* two */ 2]) # "
                                           "c\r\n a = optional(map(string), { k = \"v\" }) })\r\n}\r\n");
        const QString folder = folderWith(
            R"x({"variable": {"x": {"type": "set(bool)", "default": [],
                "description": "Deprecated: use y."}}})x",
            "z.tf.json");
        QFile::link("../shared/variables.tf", folder + "/variables.tf");
        const QJsonValue inputs = json({"module", "inputs", folder});
        QCOMPARE(each(inputs, "name"), QStringList({"z", "y", "x"}));
        QCOMPARE(each(inputs, "type").first(), "any");
        QCOMPARE(each(inputs, "description").first(), "a { b");
        const catalog::Module module = catalog::module(folder);
        QVERIFY(module.inputs[2].deprecated);
        QCOMPARE(module.inputs[1].type.members[0].defaultValue, QJsonArray({1, 2}));
        QCOMPARE(module.inputs[1].type.members[1].defaultValue, QJsonObject({{"k", "v"}}));
    }

    void anOverrideFileChangesWhatItNames()
    {
        m_box.write("o/variables.tf",
                    "variable \"v\" {\n type = string\n default = \"a\"\n description = \"Kept.\"\n}");
        m_box.write("o/override.tf", "variable \"v\" {\n type = number\n default = 2\n}");
        m_box.write("o/a_override.tf", "variable \"v\" {\n type = bool\n default = true\n}");
        const QJsonValue inputs = json({"module", "inputs", m_box.path("o")});
        QCOMPARE(each(inputs, "type"), QStringList("number"));
        QCOMPARE(inputs[0]["default"], 2);
        QCOMPARE(inputs[0]["description"], "Kept.");
    }

    void badSourcesNameFileLineAndCause()
    {
        VERIFY_HAS(must({"module", "inputs", folderWith("\nvariable \"a\" {\n")}, 2),
                   "main.tf:2 is not valid HCL");
        VERIFY_HAS(must({"module", "inputs", folderWith("variable \"a\" {\n  type = strng\n}\n")}, 2),
                   "main.tf:2");
        VERIFY_HAS(must({"module", "inputs", folderWith("", "README.md")}, 2), "holds no module");
        VERIFY_HAS(must({"module", "inputs", "magic-casle"}, 2), "Did you mean magic-castle?");
        VERIFY_HAS(must({"module", "inputs", folderWith(QByteArray(5 << 20, '#'))}, 2), "too large");
        const QString said = must({"module", "add", "a", "https://me:hunter2@example.org/a.git"}, 2);
        QVERIFY2(said.contains("contains a user name or password") && !said.contains("hunter2"),
                 qPrintable(said));
    }

    void aGitSourceIsPinnedAndRunsNothing()
    {
        const QByteArray marker = m_box.path("ran").toUtf8();
        m_box.write("repo/lib/main.tf", "output \"o\" { value = 1 }\n");
        m_box.write("repo/other/big.txt", "unneeded");
        m_box.write("repo/mod/main.tf", "variable \"first\" {}\nmodule \"l\" { source = \"../lib\" }\ndata "
                                        "\"external\" \"x\" { program = [\"touch\", \"" +
                                            marker + "\"] }\n");
        QFile::link(m_box.write("private", "mine"), m_box.path("repo/mod/stolen"));
        git({"init", "--quiet", "--initial-branch=main"});
        git({"add", "."});
        git({"commit", "--quiet", "-m", "one"});
        const QString commit = git({"rev-parse", "HEAD"});
        const QString url = "file://" + m_box.path("repo");
        QCOMPARE(json({"module", "add", "mine", url + "//mod?ref=main"})["commit"], commit);

        m_box.write("repo/mod/main.tf", "variable \"second\" {}\n");
        git({"commit", "--quiet", "-am", "two"});
        QCOMPARE(each(json({"module", "inputs", "mine"}), "name"), QStringList("first"));
        QCOMPARE(each(json({"module", "list"}), "commit").last(), commit);
        const QString copy = catalog::module("mine").root;
        QVERIFY(QFile::exists(copy + "/lib/main.tf") && !QFile::exists(copy + "/other") &&
                !QFile::exists(copy + "/mod/stolen"));
        must({"module", "check", "mine", "--var", "first=1"});
        must({"module", "lint", "mine"}, 3);
        QVERIFY(!QFile::exists(marker));

        VERIFY_HAS(must({"module", "add", "mine", url + "//mod"}, 2), "--replace");
        must({"module", "add", "mine", url, "--ref", "main", "--folder", "mod", "--replace"});
        QCOMPARE(each(json({"module", "inputs", "mine"}), "name"), QStringList("second"));
        QCOMPARE(json({"module", "add", "old", url + "//mod?ref=" + commit.left(9)})["commit"], commit);
        VERIFY_HAS(must({"module", "add", "a", url + "?ref=v9"}, 2), "no branch, tag or commit \"v9\"");
        VERIFY_HAS(must({"module", "add", "a", url + "//../..?ref=main"}, 2), "has no folder");
        VERIFY_HAS(must({"module", "add", "a", url + "-none"}, 2), "cannot be read");
        must({"module", "remove", "old"});
        QCOMPARE(each(json({"module", "list"}), "name").last(), "mine");
    }

    void rulesRunWithoutWhatTheyCannotHave()
    {
        const catalog::Module module = catalog::module(folderWith(R"(
data "google_zones" "all" {}
locals {
  most  = 3
  zones = data.google_zones.all.names
}
variable "low" { type = number }
variable "high" {
  type = number
  validation {
    condition     = var.high > var.low && var.high <= local.most
    error_message = "var.high must lie above var.low."
  }
  validation {
    condition     = length(local.zones) > var.high
    error_message = "Too few zones."
  }
  validation {
    condition     = length(data.google_zones.all.names) > var.high
    error_message = "No zone."
  }
}
variable "disks" {
  type    = list(object({ size = number }))
  default = []
}
)"));
        QCOMPARE(module.provider, "google");
        QCOMPARE(problemsOf(module, R"({"low": 1, "high": 2})"), "");
        QCOMPARE(problemsOf(module, R"({"low": 1, "high": 4})"), "high: var.high must lie above var.low.");
        QCOMPARE(problemsOf(module, R"({"high": 4})"), "low: This input needs a value.");
        VERIFY_HAS(problemsOf(module, R"({"low": 1, "high": 2, "disks": [{"size": 1}, {"size": "big"}]})"),
                   "disks.1.size: ");
    }

    void noDiagnosticQuotesASecret()
    {
        const QString file = m_box.write("v.tfvars", "identity = { users = {}, api_token = \"hunter2\" }\n");
        const QString said = must({"module", "check", fixture("pair"), "--var-file", file}, 2);
        QVERIFY2(said.contains("identity.api_token") && !said.contains("hunter2", Qt::CaseInsensitive),
                 qPrintable(said));
        for (const char* assignment :
             {"identity.api_token=hunter2hunter2", "identity.users={ada = {password = \"hunter2\"}}",
              "publish.extra={\"db\": {\"TOKEN\": \"hunter2\"}}"}) {
            const QString refused = must({"module", "check", fixture("pair"), "--var", assignment}, 2);
            QVERIFY2(refused.contains("takes only a reference") && !refused.contains("hunter2"),
                     qPrintable(refused));
        }
        const QStringList overruled{"module",
                                    "check",
                                    fixture("pair"),
                                    "--var",
                                    "identity.users={}",
                                    "--var",
                                    "identity.api_token=long-enough-text"};
        QCOMPARE(json(overruled + QStringList{"--not-secret", "identity.api_token"}), QJsonArray());
        const QJsonValue inputs =
            json({"module", "inputs",
                  folderWith("variable \"db\" {\n  default = { password = \"hunter2\" }\n}\n")});
        QVERIFY(inputs[0]["secret"].toBool() && inputs[0]["default"].isUndefined());
    }

    void valuesSurviveExportAndImport()
    {
        const catalog::Module module = catalog::module(fixture("pair"));
        const QJsonObject values = parseJsonObject(
            R"({"deployment_name": "${file(\"x\")} \"q\"\n{UUID}", "identity.algorithm": null,
            "identity.users": {}, "identity.api_token": "vault:secret/a b#c",
            "publish.extra": {"for": [1, "", null, 9007199254740993], "a.b": {}},
            "use_mirror": true})",
            "f");
        for (const char* name : {"v.tfvars", "v.tfvars.json"}) {
            const QString file =
                m_box.write(name, catalog::valuesFileOf(module, values, QByteArray(name).endsWith("json")));
            QCOMPARE(catalog::gatherValues(module, {file}, {}, m_warnings), values);
        }
        QVERIFY(
            !catalog::valuesFileOf(module, {{"identity.api_token", "hunter2"}}, false).contains("hunter2"));
        const QString commented = m_box.write(
            "c.tfvars.json",
            "\xef\xbb\xbf// mine\r\n{\"deployment_name\": \"a // b\", /* c */ \"use_mirror\": true,\r\n}");
        QCOMPARE(catalog::gatherValues(module, {commented}, {}, m_warnings),
                 QJsonObject({{"deployment_name", "a // b"}, {"use_mirror", true}}));
        const QString deep =
            m_box.write("d.json", "{\"publish.extra\":" + QByteArray(100, '[') + QByteArray(100, ']') + '}');
        VERIFY_HAS(errorOf([&] { catalog::gatherValues(module, {deep}, {}, m_warnings); }).text(),
                   "The limit is 64 levels");
    }

    void outputsFeedInputsOfTheSameName()
    {
        m_box.write("e/store/main.tf", "variable \"region\" { type = string }\noutput \"mounts\" { value = 1 "
                                       "}\noutput \"address\" { value = 1 }\n");
        m_box.write("e/store/metadata.yaml", "ghpc: {has_to_be_used: true}");
        m_box.write("e/user/main.tf", "variable \"region\" { type = string }\nvariable \"mounts\" { type = "
                                      "list(any) }\nvariable \"address\" {}\n");
        const auto entry = [&](const QByteArray& uses) {
            m_box.write("e/hpcdeck-entry.json",
                        R"({"modules": [{"id": "a", "folder": "store"}, {"id": "b", "folder": "store"},
                    {"id": "u", "folder": "user", "use": )" +
                            uses + "}]}");
            return catalog::module(m_box.path("e"));
        };
        const catalog::Module module = entry(R"(["a", "b"])");
        QCOMPARE(problemsOf(module, "{}"), "region: This input needs a value.");
        const catalog::hcl::Block call =
            catalog::hcl::parse(catalog::rootFor(module, {{"region", "r"}}, "c"), "root")
                .blocksOf("module")
                .last();
        QCOMPARE(call.expression("mounts"), "flatten([module.a.mounts, module.b.mounts])");
        QCOMPARE(call.expression("address"), "module.a.address");
        QCOMPARE(call.expression("region"), "var.hpcdeck_inputs.region");
        VERIFY_HAS(catalog::rootFor(module, {{"u.address", "own"}}, "c"),
                   "address = var.hpcdeck_inputs[\"u.address\"]");
        VERIFY_HAS(errorOf([&] { entry(R"(["a"])"); }).text(), "The module b has to be used");
        VERIFY_HAS(errorOf([&] { entry(R"(["c"])"); }).text(), "no module of that id is listed before it");
    }

    void eachReadyEntryIsPinned()
    {
        QStringList pinned;
        for (const catalog::CatalogItem& offer : catalog::items()) {
            if (!offer.added && offer.source.commit.size() == 40) {
                pinned << offer.module;
            }
        }
        QCOMPARE(pinned, QStringList({"slurm-gcp", "magic-castle", "hpcc-aks"}));
    }

    void aCardSaysWhatItNeedsWithNothingFetched()
    {
        QStringList needs;
        for (const catalog::CatalogItem& offer : catalog::items()) {
            QVERIFY(offer.added || !offer.description.isEmpty());
            needs << offer.needs;
        }
        for (const char* need : {"gcloud", "kubectl", "cert-manager", "an account for openstack"}) {
            VERIFY_HAS(needs.join('\n'), need);
        }
        QVERIFY(!needs.join(' ').contains('{'));
    }

    void aFetchThatFailsSaysWhatToDo()
    {
        Command command = hpcdeckCommand({"module", "inputs", "magic-castle"});
        command.environment.insert("XDG_CACHE_HOME", m_box.path("cache"));
        command.environment.insert("GIT_CONFIG_COUNT", "1");
        command.environment.insert("GIT_CONFIG_KEY_0", "url.file:///nowhere/.insteadOf");
        command.environment.insert("GIT_CONFIG_VALUE_0", "https://github.com/");
        const QString said = must(command, 2);
        VERIFY_HAS(said, "Magic Castle could not be fetched");
        VERIFY_HAS(said, "url.MIRROR.insteadOf https://github.com/ComputeCanada/magic_castle.git");
    }

    void placeholdersAreFilledInFromTheInputs()
    {
        const QJsonObject leaves =
            catalog::leavesOf({{"a", QJsonObject{{"b", QJsonArray{"{c}", 2}}}}, {"c", ""}});
        const QJsonArray templates{"{a.b.0}/{a.b.1}", "{c|none}", "x{missing}"};
        QCOMPARE(compactJson(catalog::filledIn(templates, leaves)), R"(["{c}/2","none",null])");
        QVERIFY(catalog::isSet("a", leaves) && !catalog::isSet("c", leaves));
    }

    // Its copy has no overlay, so nothing in the cloud bears its id.
    void aClusterOfAnEarlierReleaseGetsTheTraitsThatHoldForIt()
    {
        Cluster older;
        older.deployment.module = "magic-castle";
        older.deployment.generatedRoot = true;
        const QJsonObject traits = cluster::traitsOf(older);
        QVERIFY(traits.contains("pins") && traits.contains("data"));
        QVERIFY(!traits.contains("marked"));
    }

    void accountsAreReadFromEachCloudsFiles()
    {
        QCOMPARE(accountIn(
                     "openstack",
                     "#!/bin/bash\r\nexport OS_AUTH_URL=https://k/v3\r\nexport OS_USERNAME=\"u\"\r\nread -sr "
                     "OS_PASSWORD_INPUT\r\nexport OS_PASSWORD=$OS_PASSWORD_INPUT\r\n"),
                 "OS_AUTH_URL=https://k/v3 OS_USERNAME=u");
        const QByteArray clouds = "clouds:\n  a: &a\n    auth: {auth_url: 'https://a', password: 0123}\n    "
                                  "region_name: A\n  b:\n    <<: "
                                  "*a\n    region_name: B\n";
        QCOMPARE(accountIn("openstack", clouds, "b"),
                 "OS_AUTH_URL=https://a OS_PASSWORD=0123 OS_REGION_NAME=B");
        VERIFY_HAS(errorOf([&] { accountIn("openstack", clouds, "c"); }).text(), "one of: a, b");
        QCOMPARE(accountIn("google", R"({"type": "service_account", "project_id": "p"})"),
                 R"(GOOGLE_CREDENTIALS={"project_id":"p","type":"service_account"} GOOGLE_PROJECT=p)");
        QCOMPARE(accountIn("azure", R"({"appId": "a", "password": "s", "tenant": "t"})"),
                 "ARM_CLIENT_ID=a ARM_CLIENT_SECRET=s ARM_TENANT_ID=t");
        const QByteArray kubeconfig =
            "current-context: c\ncontexts:\n- {name: c, context: {cluster: k, user: u}}\n- {name: aks, "
            "context: {cluster: k, user: e}}\n"
            "clusters:\n- {name: k, cluster: {server: 'https://k', certificate-authority-data: Y2E=}}\n"
            "users:\n- {name: u, user: {token: t}}\n- {name: e, user: {exec: {command: kubelogin}}}\n";
        QCOMPARE(accountIn("kubernetes", kubeconfig),
                 "KUBE_CLUSTER_CA_CERT_DATA=ca KUBE_HOST=https://k KUBE_TOKEN=t");
        QCOMPARE(accountIn("kubernetes", kubeconfig, "aks"),
                 "KUBE_CONFIG_PATH=" + m_box.path("account") + " KUBE_CTX=aks");
        const QString said =
            errorOf([&] { accountIn("openstack", "clouds:\n  a:\n    password: \"hunter2\\q\"\n"); }).text();
        QVERIFY2(said.contains("account:3") && !said.contains("hunter2"), qPrintable(said));
    }
};

SUITE(CatalogTest, "catalog")

} // namespace hpcdeck

#include "catalog_test.moc"
