#include "models/tasks/background.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/deploy/secret_inputs.h"
#include "services/vault/embedded.h"
#include "tests/support/forms.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QDirIterator>
#include <QJsonDocument>

namespace hpcdeck {

class EntriesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_said;
    const QString m_token = "t0ken-<&>-${x}-\"q\"";
    const QString m_password = "ada's-own-passw0rd";

    QString say(const QStringList& arguments, int exitCode = 0)
    {
        return m_said += must(arguments, exitCode);
    }
    QJsonValue published(const QString& key)
    {
        return QJsonDocument::fromJson(m_box.secret("lab", "secret/pair/lab/publish", key).toUtf8()).object();
    }
    QStringList vaultPaths() { return each(json({"vault", "ls", "-r", "secret"}), "path"); }
    QStringList filesHolding(const QString& secret)
    {
        // A draft is saved in the background, and SQLite's journal comes and goes meanwhile.
        tasks::serialPool()->waitForDone();
        QStringList files;
        if (m_said.contains(secret)) {
            files << "the output";
        }
        QDirIterator it(m_box.path("home"), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
        while (it.hasNext()) {
            const QByteArray content = readFile(it.next());
            if (content.contains(secret.toUtf8()) ||
                content.contains(secret.toUtf8().toBase64().chopped(4))) {
                files << it.filePath();
            }
        }
        return files;
    }

private Q_SLOTS:
    void aDraftKeepsAllButSecrets()
    {
        copyFolder(fixture("pair"), m_box.path("pair"));
        FormDriver driver(m_box.services(), m_box.path("pair"));
        driver.openAll();
        driver.type("identity.api_token", "short");
        VERIFY_HAS(driver.problem("identity.api_token"), "quotes the secret, so it is not shown");
        driver.type("identity.api_token", m_token);
        driver.form.applyPreset("small");
        driver.add("identity.users", "bob");
        driver.openAll();
        driver.type("identity.users.ada.password", m_password);
        driver.apply("identity.sorting_key", forms::Verb::MarkPlain);
        driver.type("identity.sorting_key", "name");
        driver.type("publish.extra", "{ db_password = \"typed-in-the-open\" }");
        VERIFY_HAS(driver.problem("publish.extra"), "publish.extra.db_password is a secret");
        QCOMPARE(filesHolding("typed-in-the-open"), QStringList());
        driver.apply("publish.extra", forms::Verb::Stash);
        QVERIFY(eventually([&] { return driver.row("publish.extra").text.contains("vault:"); }));
        driver.type("publish.accounts", "{ unclosed = ");
        VERIFY_HAS(driver.problem("publish.accounts"), "not closed");
    }

    void theDraftIsAppliedOnRealProviders()
    {
        fleet::Fleet fleet(m_box.services());
        FormDriver driver(m_box.services());
        driver.form.startNew();
        driver.settle();
        driver.openAll();
        QCOMPARE(driver.form.basics().name, "lab");
        QCOMPARE(driver.row("publish.accounts").text, "{ unclosed = ");
        driver.apply("publish.accounts", forms::Verb::Unset);
        QCOMPARE(driver.row("publish.accounts").placeholder, "from identity");
        driver.form.importValues(
            m_box.write("d.tfvars", "publish = { directory = { server = \"ldap.internal\", port = 636 } }"));
        QVERIFY(eventually([&] { return driver.form.note().contains("Imported"); }));
        driver.settle();
        QVERIFY2(driver.form.isSound(), qPrintable(driver.form.obstacle() + driver.form.problem("")));

        tasks::Task* task = driver.form.submit(fleet);
        QVERIFY(eventually([&] { return task->prompt().question() || !task->isRunning(); }, 120));
        task->prompt().answer({true});
        QVERIFY(eventually([&] { return !task->isRunning(); }, 120));
        QCOMPARE(task->error() ? task->error().value().text() : QString(), QString());

        const QJsonValue accounts = published("accounts");
        QCOMPARE(accounts["ada"]["username"], "lab-identity-ada");
        QCOMPARE(accounts["ada"]["password"], m_password);
        QCOMPARE(compactJson(accounts["bob"]["limits"]), R"({"jobs":5,"queues":["short"]})");
        QCOMPARE(published("directory")["port"], 636);
        QCOMPARE(published("extra")["db_password"], "typed-in-the-open");
        QCOMPARE(vaultPaths().filter("/inputs/"),
                 vaultPaths().filter(deploy::inputsFolderOf(m_box.cluster("lab").deployment.id)));
    }

    void secretOutputsAreMaskedAtAnyDepth()
    {
        const QJsonValue shown = json({"show", "lab"});
        m_said += compactJson(shown) + compactJson(json({"log"}));
        QCOMPARE(shown["outputs"]["accounts"]["bob"]["password"], "(secret)");
        QCOMPARE(shown["outputs"]["accounts"]["bob"]["role"], "user");
        QCOMPARE(compactJson(shown["outputs"]["links"]), R"x([{"address":"(secret)","title":"API"}])x");
        QCOMPARE(shown["resources"].toArray().size(), 4);
        QCOMPARE(m_box.secret("lab", shown["secret_outputs"].toString(), "accounts.bob.password"),
                 published("accounts")["bob"]["password"].toString());
        VERIFY_HAS(m_box.secret("lab", shown["secret_outputs"].toString(), "links.0.address"),
                   m_token.toUtf8().toBase64());
        VERIFY_HAS(must({"nodes", "lab"}, 2), "has no Slurm");
        say({"vault", "check"});
        say({"health", "lab"});
    }

    void aDeploymentKeepsItsVersion()
    {
        m_box.write("pair/publish/main.tf", "variable \"accounts\" {}\n");
        say({"module", "add", "pair", m_box.path("pair"), "--replace"});
        say({"drift", "lab"});
        say({"module", "remove", "pair"});
        say({"change", "lab", "--var", "use_mirror=true", "--var", "identity.algorithm=ECDSA", "--unset",
             "publish.extra", "--yes"});
        VERIFY_HAS(m_box.secret("lab", "secret/pair/lab/mirror", "public_key"), "ecdsa");
        QCOMPARE(published("extra"), QJsonObject());
        VERIFY_HAS(must({"change", "lab", "--var", "identity.api_token=vault:secret/none#x", "--yes"}, 2),
                   "leads nowhere");
        say({"drift", "lab"});
        say({"tofu", "lab", "--", "fmt", "-check"});
    }

    void renewalRaisesTheMarker()
    {
        const QString before = published("accounts")["bob"]["password"].toString();
        const QJsonValue renewal = json({"rotate", "lab", "--yes"})[0];
        QCOMPARE(renewal["version"], 2);
        QCOMPARE(renewal["proved"], false);
        const QString after = published("accounts")["bob"]["password"].toString();
        QVERIFY(after.size() == 24 && after != before);
        QCOMPARE(m_box.secret("lab", m_box.cluster("lab").deployment.secretOutputs, "accounts.bob.password"),
                 after);
        for (const QString& secret :
             {before, after, m_token, m_password, QString("typed-in-the-open"), QString("ldap.internal")}) {
            QCOMPARE(filesHolding(secret), QStringList());
        }
        QVERIFY(!filesHolding("lab-identity-ada").isEmpty());
    }

    void anEntryCanSayHowToProveARenewal()
    {
        const QString file = m_box.cluster("lab").deployment.folder + "/catalog/pair/hpcdeck-entry.json";
        const auto proveBy = [&](const QString& script) {
            QJsonObject entry = readJsonObject(file);
            entry["proof"] =
                QJsonObject{{"secret", "accounts.bob.password"}, {"command", QJsonArray{"sh", "-c", script}}};
            writeFile(file, QJsonDocument(entry).toJson());
        };
        proveBy("true");
        VERIFY_HAS(say({"rotate", "lab", "--yes"}, 1), "The old accounts.bob.password is still accepted");
        proveBy("false");
        VERIFY_HAS(say({"recover", "lab", "--yes"}, 1), "The new accounts.bob.password is not accepted");
        // It accepts what the module has published, as the service behind such a module would.
        const vault::embedded::Access vault = vault::embedded::open();
        qputenv("SERVICE_TOKEN", vault.token.reveal().toByteArray());
        proveBy("given=$(cat); DBUS_SESSION_BUS_ADDRESS=disabled: VAULT_TOKEN=$SERVICE_TOKEN " +
                shellCommand({vault::embedded::program(), "kv", "get", "-address=" + vault.address,
                              "secret/pair/lab/publish"}) +
                " | grep -qF \"$given\"");
        QCOMPARE(json({"rotate", "lab", "--yes"})[0]["proved"], true);
    }

    void aColleagueAdoptsItAndDestroyLeavesNothing()
    {
        const QString folder = m_box.path("theirs");
        must(Command{"cp", {"-a", m_box.cluster("lab").deployment.folder, folder}});
        m_box.services().store.remove("lab");
        must({"adopt", "ours", folder});
        QCOMPARE(json({"show", "ours"})["outputs"]["accounts"]["ada"]["password"], "(secret)");
        must({"destroy", "ours", "--yes"});
        QCOMPARE(vaultPaths(), QStringList());
    }

    void aProvidersErrorDoesNotQuoteASecret()
    {
        m_box.write("loud/main.tf", R"(variable "password" {}
resource "terraform_data" "loud" {
  provisioner "local-exec" { command = "echo ${nonsensitive(var.password)}; exit 1" }
})");
        const QString values = m_box.write("loud.tfvars", "password = \"said-out-loud\"");
        VERIFY_HAS(say({"create", "loud", "--module", m_box.path("loud"), "--var-file", values, "--yes"}, 1),
                   "echo (secret)");
        QCOMPARE(filesHolding("said-out-loud"), QStringList());
        must({"destroy", "loud", "--yes"});
        QCOMPARE(vaultPaths(), QStringList());
    }

    void aRootModuleFindsItsFilesAndItsAccount()
    {
        m_box.write("root/keys/a.pub", "mine");
        m_box.write("root/hpcdeck-entry.json", R"({"accounts": ["openstack"]})");
        m_box.write("root/main.tf", R"(output "key" { value = file("keys/a.pub") }
resource "terraform_data" "seen" {
  provisioner "local-exec" { command = "test $OS_PASSWORD = from-the-account && test -z \"$VAULT_TOKEN\"" }
})");
        const QStringList create{"create", "root", "--module", m_box.path("root"), "--yes"};
        VERIFY_HAS(must(create, 2), "needs an account");
        must({"account", "add", "a", "--provider", "openstack", "--from",
              m_box.write("rc", "OS_AUTH_URL=u\nOS_USERNAME=u\nOS_PASSWORD=from-the-account\n")});
        QCOMPARE(json(create + QStringList{"--account", "a"})["outputs"]["key"], "mine");
        VERIFY_HAS(must({"account", "remove", "a", "--provider", "openstack", "--yes"}, 2),
                   "uses the account");
        must({"destroy", "root", "--yes"});
    }

    void slurmIsAttachedByTheOutputsThatTheEntryNames()
    {
        must({"module", "add", "copy", catalog::builtInFolder() + "/hpc/local"});
        must({"create", "real", "--module", "copy", "--var", "compute_node_count=1", "--yes"});
        const Cluster real = m_box.cluster("real");
        must(Command{"ssh-keygen", {"-q", "-N", "", "-t", "ed25519", "-f", m_box.path("key")}});
        must({"ssh", "real", "--",
              "mkdir -p .ssh && echo '" + readText(m_box.path("key.pub")).trimmed() +
                  "' >.ssh/authorized_keys"});

        m_box.write("way/main.tf", "variable \"login\" {}\noutput \"login\" { value = var.login }\n");
        m_box.write("way/hpcdeck-entry.json", R"({"ssh": {"host": "login.host", "port": "login.port",)"
                                              R"( "user": "login.user", "host_key": "login.host_key"}})");
        const QJsonObject login{{"host", real.access.host},
                                {"port", real.access.port},
                                {"user", real.access.user},
                                {"host_key", real.access.headKey}};
        must({"create", "way", "--module", m_box.path("way"), "--var", "login=" + compactJson(login),
              "--yes"});
        must({"set", "--cluster", "way", "ssh_identity_file", m_box.path("key")});
        QCOMPARE(each(json({"nodes", "way"}), "name"), QStringList("simpl-compute-1"));
        must({"destroy", "real", "--yes"});
    }
};

SUITE(EntriesTest, "entries")

} // namespace hpcdeck

#include "entries_test.moc"
