#include "services/catalog/catalog.h"
#include "services/cloud/accounts.h"
#include "services/core/files.h"
#include "services/core/ports.h"
#include "services/deploy/operation.h"
#include "services/tofu/tofu.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

#include <csignal>
#include <unistd.h>

namespace hpcdeck {

class ColleaguesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};

    // Runs a command with the event loop going, for a stand-in that it calls.
    QString mustWhileServing(const QStringList& arguments)
    {
        Server command(hpcdeckCommand(arguments), m_box.path("command.log"));
        waitUntil(
            "the command has ended", [&] { return command.exitCode().has_value(); }, 600);
        return command.exitCode() == 0 ? QString() : readText(m_box.path("command.log"));
    }

    Command asColleague(const QStringList& arguments) const
    {
        Command command = hpcdeckCommand(arguments);
        command.environment.insert("HPCDECK_HOME", m_box.path("colleague"));
        return command;
    }

private Q_SLOTS:
    void aFolderOfPlainTofuIsAdoptedAndRenewed()
    {
        const QString folder = m_box.path("plain");
        copyFolder(catalog::builtInFolder() + "/hpc", folder + "/hpc");
        const QByteArray script = "provider \"vault\" {}\nmodule \"mine\" {\n source = \"./hpc/local\"\n "
                                  "deployment_id = \"d1\"\n cloud_account = \"a\"\n"
                                  " requester_unique_id = \"r\"\n compute_node_count = 1\n "
                                  "credentials_version = \"7\"\n ssh_port = " +
                                  QByteArray::number(freeLoopbackPort()) + "\n}\n";
        m_box.write("plain/main.tf", script);
        deploy::DeploymentFolder({.folder = folder}).linkProviders();
        const auto tofu = [&](const QStringList& arguments) {
            must(Command{tofu::tofuProgram(), arguments, folder, tofu::tofuEnvironment()});
        };
        tofu({"init"});
        VERIFY_HAS(must({"adopt", "c", folder}, 1), "is not empty");
        tofu({"apply", "-auto-approve"});
        const QByteArray state = readFile(folder + "/terraform.tfstate");

        must({"adopt", "c", folder});
        QCOMPARE(readFile(folder + "/terraform.tfstate"), state);
        VERIFY_HAS(must({"rotate", "c", "--yes"}, 2), "--consent clear-state");
        VERIFY_HAS(must({"user", "add", "c", "ada", "--yes"}, 2), "--consent clear-state");
        QCOMPARE(readFile(folder + "/terraform.tfstate"), state);
        must({"rotate", "c", "--yes", "--consent", "clear-state"});
        asRoot("c", "test ! -e /var/lib/hpcdeck/state");
        QVERIFY(m_box.vaultsPasswordLogsIn("c"));
        QCOMPARE(json({"vault", "show", "secret/local/a/r/simpl_user"})["metadata"]["credentials_version"],
                 "8");
        tofu({"plan", "-detailed-exitcode"});
        QCOMPARE(readFile(folder + "/main.tf"), script);

        VERIFY_HAS(must(asColleague({"create", "x", "--provider", "local", "--account", "a", "--requester",
                                     "r", "--yes"}),
                        2),
                   "belongs to the deployment d1");
        must({"destroy", "c", "--yes"});
        QVERIFY(QFile::exists(folder + "/main.tf") && processesIn(folder).isEmpty());
    }

    void aBackendsLockKeepsTwoOperatorsApart()
    {
        // PostgreSQL refuses to run as root, so it runs in a user namespace in which we are someone else.
        const QString bin =
            "/usr/lib/postgresql/" +
            QDir("/usr/lib/postgresql").entryList(QDir::Dirs | QDir::NoDotAndDotDot).value(0) + "/bin/";
        const QString port = QString::number(freeLoopbackPort());
        const QStringList unprivileged{"--user", "--map-user=65534", "--map-group=65534"};
        must(Command{"unshare",
                     unprivileged + QStringList{bin + "initdb", "-N", "-U", "tofu", "-D", m_box.path("pg")},
                     "/"});
        Server postgres({"unshare",
                         unprivileged + QStringList{bin + "postgres", "-D", m_box.path("pg"), "-h",
                                                    "127.0.0.1", "-p", port, "-k", ""},
                         "/"},
                        m_box.path("pg.log"));
        const auto stop = qScopeGuard([&] {
            postgres.signalAll(SIGINT);
            QVERIFY(eventually([&] { return postgres.exitCode().has_value(); }));
        });
        QVERIFY(eventually([&] { return readText(m_box.path("pg.log")).contains("ready to accept"); }));
        must({"set", "backend.type", "pg"});
        must({"set", "backend.conn_str", "postgres://tofu@127.0.0.1:" + port + "/postgres?sslmode=disable"});
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=0", "--yes"});
        must({"set", "backend.type", ""});
        const QString folder = m_box.cluster("c").deployment.folder;
        QVERIFY(!QFile::exists(folder + "/terraform.tfstate"));

        // What git would carry.
        copyFolder(folder, m_box.path("clone"), {".terraform", "terraform.d"});
        must(asColleague({"adopt", "c", m_box.path("clone")}));
        Server grow(hpcdeckCommand({"change", "c", "--var", "compute_node_count=1", "--yes"}),
                    m_box.path("grow.log"));
        const QString events = deploy::runFolderOf("c") + "/apply.jsonl";
        QVERIFY(eventually(
            [&] {
                return QFile::exists(events) && readText(events).contains("simpl-compute-1\\\"]: Creating");
            },
            120));
        const int tofu = readText(deploy::runFolderOf("c") + "/apply.pid").toInt();
        kill(tofu, SIGSTOP);
        const Output refused = run(asColleague({"rotate", "c", "--yes"}));
        const Output locked = run(asColleague({"recover", "c", "--yes"}));
        kill(tofu, SIGCONT);
        VERIFY_HAS(refused.err, "older than the cluster");
        VERIFY_HAS(locked.err, "Another operator holds");
        QVERIFY(eventually([&] { return grow.exitCode() == 0; }, 120));
        must(asColleague({"recover", "c", "--yes"}));
        QCOMPARE(each(json({"nodes", "c"}), "name"), QStringList("simpl-compute-1"));
        must(asColleague({"rotate", "c", "--yes"}));
        QVERIFY(m_box.vaultsPasswordLogsIn("c"));
        must({"destroy", "c", "--yes"});
    }

    void anAccountReachesTofuByItsEnvironmentAlone()
    {
        const QString file = m_box.write("ovh.conf", "[default]\nendpoint=ovh-eu\n[ovh-eu]\napplication_key="
                                                     "k-one\napplication_secret=s-one\nconsumer_key=c-one\n");
        VERIFY_HAS(must({"account", "add", "prod", "--from", file}, 2), "It lacks OVH_PROJECT_ID");
        VERIFY_HAS(must({"account", "add", "prod", "--set", "OVH_CONSUMER_KEY=x"}, 2),
                   "every user can see arguments");
        must({"account", "add", "prod", "--from", file, "--set", "OVH_PROJECT_ID=p1"});
        const QString listed = must({"account", "list", "--json"});
        QVERIFY2(listed.contains("p1") && !listed.contains("-one"), qPrintable(listed));

        QProcessEnvironment environment;
        environment.insert("OVH_CLIENT_SECRET", "another account's");
        cloud::exportAccounts(m_box.services().vault(), {"ovh"}, "prod", environment);
        QStringList variables = environment.toStringList();
        variables.sort();
        QCOMPARE(variables.join(' '),
                 "OVH_APPLICATION_KEY=k-one OVH_APPLICATION_SECRET=s-one OVH_CLOUD_PROJECT_SERVICE=p1 "
                 "OVH_CONSUMER_KEY=c-one OVH_ENDPOINT=https://eu.api.ovh.com/1.0");
        must({"account", "remove", "prod", "--yes"});
        QCOMPARE(json({"account", "list"}).toArray().size(), 0);
    }

    void theProviderFileLogsInThroughKubernetes()
    {
        const auto encoded = [](const QByteArray& text) {
            return text.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
        };
        const QByteArray jwt =
            encoded(R"({"alg":"RS256","typ":"JWT"})") + '.' +
            encoded(R"({"iss":"kubernetes/serviceaccount","sub":"system:serviceaccount:ops:runner",)"
                    R"("kubernetes.io/serviceaccount/namespace":"ops",)"
                    R"("kubernetes.io/serviceaccount/service-account.name":"runner",)"
                    R"("kubernetes.io/serviceaccount/service-account.uid":"u1"})") +
            '.' + encoded("signature");
        const StandIn tokenReview([&](const QByteArray& request) {
            return StandIn::json(
                "200 OK", request.contains(jwt)
                              ? R"({"status":{"authenticated":true,)"
                                R"("user":{"username":"system:serviceaccount:ops:runner","uid":"u1"}}})"
                              : R"({"status":{}})");
        });
        m_vault.call("POST", "sys/auth/kubernetes", {{"type", "kubernetes"}});
        m_vault.call("POST", "auth/kubernetes/config",
                     {{"kubernetes_host", tokenReview.address()}, {"disable_local_ca_jwt", true}});
        m_vault.call("PUT", "sys/policies/acl/provision", {{"policy", documentedPolicy("Provisioning")}});
        m_vault.call("POST", "auth/kubernetes/role/runner",
                     {{"bound_service_account_names", "runner"},
                      {"bound_service_account_namespaces", "ops"},
                      {"token_policies", "provision"}});
        qunsetenv("VAULT_TOKEN");
        must({"set", "vault.login", "kubernetes"});
        must({"set", "vault.role", "runner"});
        must({"set", "vault.secret_file", m_box.write("token", jwt + '\n')});

        QCOMPARE(mustWhileServing(
                     {"create", "k", "--provider", "local", "--var", "compute_node_count=0", "--yes"}),
                 QString());
        const QByteArray provider = readFile(m_box.cluster("k").deployment.folder + "/hpcdeck_vault.tf");
        QVERIFY(provider.contains("auth/kubernetes/login") && !provider.contains(jwt));
        // Once for hpcdeck, and once each for the provider's plan and apply.
        QVERIFY(tokenReview.requests.size() >= 3);
        QCOMPARE(mustWhileServing({"rotate", "k", "--yes"}), QString());
        QCOMPARE(mustWhileServing({"destroy", "k", "--yes"}), QString());
    }
};

SUITE(ColleaguesTest, "colleagues")

} // namespace hpcdeck

#include "colleagues_test.moc"
