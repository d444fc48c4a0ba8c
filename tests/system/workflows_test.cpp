#include "services/core/files.h"
#include "services/core/text.h"
#include "services/store/places.h"
#include "services/workflows/change.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QDir>

namespace hpcdeck {

// On real OpenTofu and Vault, with modules that make no node.
class WorkflowsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // Outside the contract. Its one resource writes to the file "events" when it is made or destroyed.
    QString tinyModule() const
    {
        m_box.write("tiny/main.tf", R"(
variable "events" {}
variable "password" { default = "" }
variable "credentials_version" { default = "1" }
resource "terraform_data" "thing" {
  input = var.events
  provisioner "local-exec" { command = "echo made >>'${self.input}'" }
  provisioner "local-exec" {
    when    = destroy
    command = "echo gone >>'${self.input}'"
  }
}
resource "terraform_data" "login" { for_each = toset([var.credentials_version]) }
resource "terraform_data" "kept" { input = sha256(var.password) }
)");
        return m_box.path("tiny");
    }

    QStringList createTiny(const QString& name) const
    {
        QFile::remove(m_box.path("events"));
        return {"create", name, "--module", tinyModule(), "--var", "events=" + m_box.path("events"), "--yes"};
    }

    QString events() const { return readText(m_box.path("events")).simplified(); }

    // To the contract, as far as its inputs go.
    QString contractModule(const QString& name, const QByteArray& body) const
    {
        m_box.write(name + "/main.tf", R"(
variable "deployment_id" {}
variable "cloud_account" {}
variable "requester_unique_id" {}
variable "credentials_version" { default = "1" }
)" + body);
        return m_box.path(name);
    }

    static QStringList secretInputs()
    {
        return each(json({"vault", "ls", "-r", "secret"}), "path").filter("/inputs/");
    }

    // Runs a command with the event loop going, for a stand-in that it calls.
    QString mustWhileServing(const QStringList& arguments, int exitCode)
    {
        Server command(hpcdeckCommand(arguments), m_box.path("command.log"));
        waitUntil(
            "the command has ended", [&] { return command.exitCode().has_value(); }, 300);
        QString said = readText(m_box.path("command.log"));
        if (command.exitCode() != exitCode) {
            throw Error(shellCommand(arguments) + " ended otherwise.", said, {});
        }
        return said;
    }

private Q_SLOTS:
    void initTestCase()
    {
        must(createTiny("tiny"));
        const QString module = contractModule("plain", R"(
variable "image" { default = "one" }
variable "note" { default = "" }
resource "terraform_data" "front" { triggers_replace = var.image }
resource "terraform_data" "note" { triggers_replace = var.note }
resource "terraform_data" "step" { triggers_replace = [var.credentials_version, terraform_data.front.id] }
output "address" { value = "192.0.2.1" }
output "sorting_key" { value = "by-name" }
output "layout" { value = { access_key = "F10" } }
output "hidden" {
  value     = "not-for-the-screen"
  sensitive = true
}
)");
        must({"create", "plain", "--module", module, "--not-secret", "sorting_key", "--yes"});
    }

    void notSecretHoldsForAScriptsOutputs()
    {
        const auto outputs = [&] { return QJsonValue(m_box.cluster("plain").deployment.outputs); };
        QCOMPARE(outputs()["sorting_key"], "by-name");
        QCOMPARE(outputs()["layout"]["access_key"], "(secret)");
        must({"change", "plain", "--not-secret", "layout.access_key", "--yes"});
        QCOMPARE(outputs()["layout"]["access_key"], "F10");
        QCOMPARE(outputs()["hidden"], "(secret)");
    }

    void aSensitiveOutputNeedsAConsent()
    {
        const QStringList output{"tofu", "plain", "--", "output"};
        for (const QStringList& more : QList<QStringList>{{"hidden"}, {"-json"}, {"-raw", "hidden"}}) {
            Terminal terminal(output + more);
            QVERIFY(terminal.shows("would print"));
            QCOMPARE(terminal.exitCode(), 2);
            QVERIFY(!terminal.output().contains("not-for-the-screen"));
        }
        QVERIFY(Terminal(output + QStringList{"-raw", "address"}).shows("192.0.2.1"));
        for (const QString words : {"output -raw hidden", "state pull", "show -json",
                                    "-chdir=. show --json=true", "plan -show-sensitive", "console"}) {
            const Output piped = cli(QStringList{"tofu", "plain", "--yes", "--"} + words.split(' '));
            QCOMPARE(piped.exitCode, 2);
            QCOMPARE(piped.out, "");
            VERIFY_HAS(piped.err, "--consent show-secrets");
        }
        QCOMPARE(must({"tofu", "plain", "--consent", "show-secrets", "--", "output", "-raw", "hidden"}),
                 "not-for-the-screen");
    }

    void aHeadOfAnyNameNeedsTheConsent()
    {
        VERIFY_HAS(must({"change", "plain", "--var", "image=two", "--yes"}, 2), "--consent replace-head");
        VERIFY_HAS(must({"node", "replace", "plain", "head", "--yes"}, 2), "--consent replace-head");
        must({"change", "plain", "--var", "note=harmless", "--yes"});
    }

    void aFailedTofuIsJournalledAsFailed()
    {
        must({"tofu", "tiny", "--", "apply", "-auto-approve", "no-such.plan"}, 1);
        const store::JournalEntry entry = m_box.services().journal.entries("tiny").first();
        QCOMPARE(QStringList({entry.detail, entry.result, entry.message}),
                 QStringList({"apply", "failed", "It ended with exit code 1."}));

        must({"tofu", "tiny", "--", "plan", "-destroy", "-detailed-exitcode"}, 2);
        QCOMPARE(m_box.services().journal.entries("tiny").first().result, "done");
    }

    void aChangeThatIsNotMadeLeavesNoSecret()
    {
        const QString values = m_box.write("secret.tfvars", "password = \"only-a-plan\"");
        must({"change", "tiny", "--var-file", values, "--plan-only"});
        Answers declines({}, false);
        const auto declined = [&] {
            workflows::change({"tiny", {{"password", "declined"}}}, m_box.services(), declines);
        };
        QCOMPARE(errorOf(declined).kind(), Error::Kind::Cancelled);
        QCOMPARE(secretInputs(), QStringList());
        QVERIFY(!m_box.cluster("tiny").deployment.hasSecretInputs);

        must({"change", "tiny", "--var-file", values, "--yes"});
        QCOMPARE(secretInputs().size(), 1);
    }

    void aFullDiskIsNotTakenForALock()
    {
        // OpenTofu writes this file as it takes the lock.
        const QString lockInfo = store::ownFolderOf("tiny") + "/.terraform.tfstate.lock.info";
        QVERIFY(QFile::link("/dev/full", lockInfo));
        const QString said = must({"drift", "tiny"}, 1);
        QFile::remove(lockInfo);
        VERIFY_HAS(said, "found a disk full");
        QVERIFY(!said.contains("Another operator"));
    }

    void theWholeFleetsYesCoversAnotherModulesPlan()
    {
        // It has a marker, and no entries to renew.
        must({"destroy", "plain", "--yes"});
        const Output output = cli({"rotate", "--all", "--yes"});
        VERIFY_HAS(output.out, "tiny\trenewed to version 2");
        VERIFY_HAS(output.err, "Renew the credentials of tiny?");
    }

    void aMissingFolderOrStateIsAQuestion()
    {
        const QString folder = store::ownFolderOf("tiny");
        QVERIFY(QDir().rename(folder, m_box.path("aside")));
        VERIFY_HAS(must({"destroy", "tiny", "--yes"}, 2), "--consent forget-missing");
        VERIFY_HAS(must({"recover", "tiny", "--yes"}, 1), "is missing");
        QVERIFY(QDir().rename(m_box.path("aside"), folder));

        QVERIFY(QFile::remove(folder + "/terraform.tfstate"));
        VERIFY_HAS(must({"destroy", "tiny", "--yes"}, 2), "Its state is missing");
        VERIFY_HAS(must({"recover", "tiny", "--yes"}, 2), "Its state is missing");
        QCOMPARE(events(), "made");
        QCOMPARE(secretInputs().size(), 1);

        must({"destroy", "tiny", "--yes", "--consent", "forget-missing"});
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 0);
    }

    void aFolderThatNoRecordNamesIsKept()
    {
        for (const QString trace :
             {"hpcdeck_backend.tf.json", "backups/20260101T000000.000Z.tfstate", "errored.tfstate"}) {
            const QString file = m_box.write("home/data/deployments/old/" + trace, "{}");
            VERIFY_HAS(must(createTiny("old") << "--plan-only", 2), "holds an earlier deployment");
            QVERIFY(QFile::exists(file) && QDir(store::ownFolderOf("old")).removeRecursively());
        }
    }

    void aStateThatTheBackendRefusedIsSavedFirst_data()
    {
        QTest::addColumn<QString>("next");
        QTest::addColumn<QString>("outcome");
        QTest::newRow("recover") << "recover"
                                 << "made";
        QTest::newRow("destroy") << "destroy"
                                 << "made gone";
    }

    void aStateThatTheBackendRefusedIsSavedFirst()
    {
        const QFETCH(QString, next);
        const QFETCH(QString, outcome);
        bool refuses = true;
        QByteArray state;
        const StandIn backend([&](const QByteArray& request) {
            if (request.startsWith("GET")) {
                return StandIn::json(state.isEmpty() ? "404 Not Found" : "200 OK", state);
            }
            if (refuses) {
                return StandIn::json("403 Forbidden", "");
            }
            state = request.sliced(request.indexOf("\r\n\r\n") + 4);
            return StandIn::json("200 OK", "");
        });
        must({"set", "backend.type", "http"});
        must({"set", "backend.address", backend.address() + "/{UUID}"});
        const auto unset = qScopeGuard([] { cli({"set", "backend.type", ""}); });

        VERIFY_HAS(mustWhileServing(createTiny(next), 1), "could not save the state");
        VERIFY_HAS(mustWhileServing({next, next, "--yes"}, 1), "and cannot be saved");
        QVERIFY(QFile::exists(store::ownFolderOf(next) + "/errored.tfstate"));

        refuses = false;
        mustWhileServing({next, next, "--yes"}, 0);
        QCOMPARE(events(), outcome);
        QVERIFY(state.contains("encrypted_data"));
    }

    void anExtraEntryLeavesTheReferenceAlone()
    {
        const QString module = contractModule("extra", R"(
variable "username" { default = "ada" }
resource "vault_kv_secret_v2" "entry" {
  for_each  = toset([var.username, "admin", "database"])
  mount     = "secret"
  name      = "local/a/r/${each.key}"
  data_json = "{\"k\": \"v\"}"
}
)");
        // There is no head, so it ends where that is looked up.
        VERIFY_HAS(must({"create", "extra", "--module", module, "--yes"}, 1),
                   "secret/local/a/r/ada does not say");
        QCOMPARE(m_box.cluster("extra").credentialsRef, "secret/local/a/r/ada");
    }

    void aModulesUrlIsFetchedOnce()
    {
        const QString repository = tinyModule();
        const QStringList git{"-c", "user.name=t", "-c", "user.email=t@example.org"};
        for (const QStringList& step :
             QList<QStringList>{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "one"}}) {
            must(Command{"git", git + step, repository});
        }
        const QString url = "git::" + QUrl::fromLocalFile(repository).toString(QUrl::FullyEncoded);
        const Output output = cli({"create", "far", "--module", url, "--var", "events=none", "--plan-only"});
        QVERIFY2(output.ok() && output.err.count("Fetching") == 1, output.err);
    }
};

SUITE(WorkflowsTest, "workflows")

} // namespace hpcdeck

#include "workflows_test.moc"
