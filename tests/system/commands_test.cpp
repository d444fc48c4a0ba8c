#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

#include <QDir>

namespace hpcdeck {

class CommandsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    void requireNothingWasMade()
    {
        QCOMPARE(each(json({"list"}), "name"), QStringList("one"));
        QCOMPARE(QDir(m_box.path("home/data/deployments")).entryList(QDir::Dirs | QDir::NoDotAndDotDot),
                 QStringList("one"));
        QCOMPARE(json({"vault", "ls", "-r", "secret"}).toArray().size(), 3);
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "one", "--provider", "local", "--var", "accounting=false", "--requester", "r1",
              "--var", "compute_node_count=1", "--var", "image=${file(\"x\")} \"{UUID}\n", "--yes"});
    }

    void publishesExactlyTheContract()
    {
        const QJsonValue shown = json({"show", "one"});
        QCOMPARE(shown["status"], "ready");
        QCOMPARE(shown["outputs"].toObject().keys(),
                 QStringList({"credentials_ref", "head_node_hostname", "head_node_ip", "ssh_port", "vmIps"}));
        QCOMPARE(shown["outputs"]["credentials_ref"], "secret/local/default/r1/simpl_user");
        QCOMPARE(shown["inputs"]["image"], "${file(\"x\")} \"{UUID}\n");
        QCOMPARE(each(json({"vault", "ls", "secret/local/default/r1"}), "path"),
                 QStringList({"secret/local/default/r1/admin", "secret/local/default/r1/simpl_user"}));
        QCOMPARE(json({"vault", "show", "secret/local/default/r1/simpl_user"})["keys"],
                 QJsonValue(QJsonArray{"host", "password", "port", "username"}));
        QCOMPARE(json({"vault", "show", "secret/local/default/r1/admin"})["keys"],
                 QJsonValue(QJsonArray{"ssh_private_key", "ssh_public_key", "username"}));
        QCOMPARE(each(json({"partitions", "one"}), "cpus"), QStringList("2"));
        QVERIFY(!asRoot("one", "cat /var/lib/cloud/instance/user-data.txt").contains(m_box.password("one")));
        QVERIFY(readFile(m_box.cluster("one").deployment.folder + "/terraform.tfstate")
                    .contains("encrypted_data"));
    }

    void listensOnLoopbackOnly()
    {
        VERIFY_HAS(
            must(Command{"ss", {"-Hltn", QString("sport = :%1").arg(m_box.cluster("one").access.port)}}),
            " 127.0.0.1:");
    }

    void refusesBadInputBeforeAnythingChanges()
    {
        const QStringList local{"--provider", "local", "--yes"};
        VERIFY_HAS(must(QStringList{"create", "a b"} + local, 2), "not a valid cluster name");
        VERIFY_HAS(must(QStringList{"create", "one"} + local, 2), "already exists");
        VERIFY_HAS(must(QStringList{"create", "two", "--var", "compute_node_count=-1"} + local, 2),
                   "compute_node_count: Use a whole number");
        VERIFY_HAS(must(QStringList{"create", "two", "--var", "cluster_cidr=10.0.0.0/30"} + local, 2),
                   "cluster_cidr");
        VERIFY_HAS(
            must(QStringList{"create", "two", "--requester", "r1", "--var", "username=other"} + local, 2),
            "belongs to the cluster one");
        VERIFY_HAS(must({"create", "two", "--provider", "local"}, 2), "--yes");
        VERIFY_HAS(
            must({"create", "two", "--provider", "ovh", "--account", "a", "--var", "region=SBG5", "--yes"},
                 2),
            "--requester");
        VERIFY_HAS(must({"nodes", "onr"}, 2), "Did you mean one?");
        QCOMPARE(json({"create", "two", "--provider", "local", "--plan-only"}).toArray().size(), 31);
        requireNothingWasMade();
    }

    void namesWhatIsMissingWithItsRemedy()
    {
        Command bare =
            hpcdeckCommand({"create", "two", "--provider", "local", "--var", "accounting=false", "--yes"});
        bare.environment.insert("PATH", m_box.path("nothing"));
        bare.environment.insert("XDG_CACHE_HOME", m_box.path("cache"));
        VERIFY_HAS(must(bare, 1), "OpenTofu 1.11 or later is not installed");
        bare.arguments = QStringList{"doctor"};
        VERIFY_HAS(must(bare, 1), "put `tofu` on PATH");
        QVERIFY(each(json({"doctor"}), "subject").contains("subuid"));
        {
            const OwnVault vault(m_box.path("vault"));
            vault.seal();
            VERIFY_HAS(
                must({"create", "two", "--provider", "local", "--var", "accounting=false", "--yes"}, 1),
                "is sealed.\nUnseal it");
            // The first cluster remembers its own Vault.
            QCOMPARE(each(json({"nodes", "one"}), "state"), QStringList("IDLE"));
            qputenv("VAULT_ADDR", "http://127.0.0.1:1");
            VERIFY_HAS(
                must({"create", "two", "--provider", "local", "--var", "accounting=false", "--yes"}, 1),
                "cannot be reached");
        }
        requireNothingWasMade();
    }

    // A stand-in for the provider, which OpenTofu must get as far as starting: by then it has accepted the
    // generated script.
    void aCloudsRequiredInputsReachItsModule()
    {
        const QString mirror = paths::cache() + "/providers/";
        const QString registry = QDir(mirror).entryList(QDir::Dirs | QDir::NoDotAndDotDot).value(0);
        const QString own = "cloud-cache/hpcdeck/providers/" + registry;
        const QString platform = QDir(QDir(mirror + registry + "/hashicorp/tls")
                                          .entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)
                                          .value(0)
                                          .filePath())
                                     .entryList({"*_*"})
                                     .value(0);
        const QString provider = m_box.write(own + "/ovh/ovh/2.19.0/" + platform + "/terraform-provider-ovh",
                                             "#!/bin/sh\nenv >\"$HPCDECK_HOME/../provider-env\"\n");
        QFile::setPermissions(provider, QFile::ReadOwner | QFile::ExeOwner);
        must(Command{"cp", {"-rs", mirror + registry + "/hashicorp", m_box.path(own)}});
        const OvhStandIn cloud(m_box);
        cloud.addAccount("acme");

        Command create = hpcdeckCommand({"create", "o", "--provider", "ovh", "--account", "acme",
                                         "--requester", "r", "--var", "region=SBG5", "--plan-only"});
        create.environment.insert("PATH",
                                  create.environment.value("PATH") + ':' + paths::cache() + "/tools/bin");
        create.environment.insert("XDG_CACHE_HOME", m_box.path("cloud-cache"));
        const QString said = must(create, 1);
        must({"account", "remove", "acme", "--yes"});
        QVERIFY2(!said.contains("Missing required argument"), qPrintable(said));
        VERIFY_HAS(readText(m_box.path("provider-env")).split('\n').filter("OVH_").join(' '),
                   QString("OVH_CLOUD_PROJECT_SERVICE=") + OvhStandIn::projectId);
    }

    void sshPassesInputOutputAndTheExitCode()
    {
        Command command = hpcdeckCommand({"ssh", "one", "--", "wc -c; echo '[a,b]' $USER >&2; exit 7"});
        command.input = QByteArray(3'000'000, 'x');
        QCOMPARE(must(command, 7), "3000000\n[a,b] simpl_user\n");
        QCOMPARE(must({"ssh", "one", "--node", "simpl-compute-1", "--", "hostname; id -u; id -u simpl_user"}),
                 "simpl-compute-1\n2000\n2001\n");
        QCOMPARE(cli({"ssh", "one", "--", "kill -TERM $$"}).exitCode, 143);
    }

    void aShellFollowsResizesAndSignals()
    {
        Terminal terminal({"ssh", "one"});
        QVERIFY(terminal.shows("simpl_user@simpl-head"));
        terminal.resize(33, 111);
        terminal.type("until stty size | grep '33 111'; do sleep 0.1; done; echo sl''eeping; sleep 999\n");
        QVERIFY(terminal.shows("sleeping"));
        terminal.type("\x03");
        QVERIFY(terminal.shows("^C"));
        terminal.type("exit 9\n");
        QCOMPARE(terminal.exitCode(), 9);
    }

    void onATerminalItAsksFirst()
    {
        Terminal terminal({"destroy", "one"});
        QVERIFY(terminal.shows("Type one to go on"));
        terminal.type("yes\n");
        QCOMPARE(terminal.exitCode(), 1);
        QCOMPARE(statusName("one"), "ready");
    }

    void tofuRunsInTheFolderButShowsNoSecret()
    {
        must({"tofu", "one", "--", "plan", "-detailed-exitcode"});
        Terminal terminal({"tofu", "one", "--", "show", "-json"});
        QCOMPARE(terminal.exitCode(), 2);
        QVERIFY(terminal.shows("would print"));
        QCOMPARE(each(json({"log", "one"}), "operation").first(), "tofu");
    }

    // No provider runs here: the shared module alone makes the user data, and a node's own cloud-init judges
    // it.
    void theCloudsUserDataFitsCloudInitsSchema()
    {
        const QJsonObject all = userDataOfCloud(m_box.path("cloud"));
        for (const QString role : {"head", "compute"}) {
            const QString userData = all[role].toString() + "hostname: simpl-" + role + '\n';
            // OpenStack takes 65,535 bytes of it in base64, and each renewed key adds some.
            QVERIFY(userData.toUtf8().size() < 47'000);
            VERIFY_HAS(userData, "VIRTUAL_MACHINES=true");
            Command check = hpcdeckCommand(
                {"ssh", "one", "--admin", "--", "cat >u.yaml && cloud-init schema --config-file u.yaml"});
            check.input = userData.toUtf8();
            VERIFY_HAS(must(check), "Valid cloud-config");
            check.input += "locale: [1]\n";
            QVERIFY(!run(check).ok());
        }
    }

    void nodesThatNeverRegisterAreNamedAndTheFailureDestroysCleanly()
    {
        // A second cluster, beside the first, whose slurmd never starts.
        const QString script = m_box.write("main.tf", R"tf(module "x" {
  source = "{HPC_SOURCE}"
  deployment_id = "{UUID}"
  cloud_account = "{CLOUD_ACCOUNT}"
  requester_unique_id = "{REQUESTER_UNIQUE_ID}"
}
resource "terraform_data" "sabotage" {
  provisioner "local-exec" {
    command = "kill -KILL $(cat \"$HPCDECK_HOME\"/state/nodes/{UUID}/nodes/simpl-compute-2/pid)"
  }
  provisioner "local-exec" {
    command = <<-END
      head=$(cat "$HPCDECK_HOME"/state/nodes/{UUID}/nodes/simpl-head/pid)
      nsenter -t $(pgrep -P $(pgrep -P $head)) -a --preserve-credentials sh -c '
        until scontrol show node simpl-compute-2; do sleep 0.1; done
        scontrol delete nodename=simpl-compute-2'
    END
  }
  depends_on = [module.x]
})tf");
        must({"set", "ready_timeout", "3"});
        VERIFY_HAS(must({"create", "two", "--provider", "local", "--script", script, "--yes"}, 1),
                   "1 node has not registered with Slurm: simpl-compute-2");
        QCOMPARE(each(json({"list"}), "status"), QStringList({"ready", "failed"}));
        const QString nodes = m_box.cluster("two").deployment.nodesFolder;
        must({"destroy", "two", "--yes"});
        QVERIFY(!QFile::exists(nodes) && processesIn(nodes).isEmpty());
        requireNothingWasMade();
    }

    void theEmbeddedVaultsKeysGoInTheKeychain()
    {
        QCOMPARE(
            listVaultTwiceWithKeychain(hpcdeckCommand({}).program, m_box.path("desktop")).count("secret/"),
            2);
        QVERIFY(!QFile::exists(m_box.path("desktop/data/vault/keys")));

        Command outside = hpcdeckCommand({"vault", "ls"});
        outside.environment.insert("HPCDECK_HOME", m_box.path("desktop"));
        const Output refused = run(outside);
        outside.arguments = QStringList{"vault", "stop"};
        must(outside);
        VERIFY_HAS(refused.err, "Its keys are in the keychain");
    }
};

SUITE(CommandsTest, "commands")

} // namespace hpcdeck

#include "commands_test.moc"
