#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/entries.h"
#include "tests/support/forms.h"
#include "tests/support/suites.h"

#include <QRegularExpression>

namespace hpcdeck {

// The ready entry, with Magic Castle's own module, on the real OpenStack. Its instances have its users, keys
// and files, and no Puppet.
class RealMagicCastleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "openstack", "light"};
    QString m_key = m_box.newKey("key");
    QString m_values;
    QString m_subnet;

    QJsonValue network(const char* method, const QString& path, const QJsonObject& body) const
    {
        const QJsonObject call{{"user", "lab"},
                               {"method", method},
                               {"service", "network"},
                               {"path", "/v2.0/" + path},
                               {"body", body}};
        return m_cloud.steer("call", call)[0];
    }

    QString add(const QString& kind, const QJsonObject& fields) const
    {
        return network("POST", kind + 's', {{kind, fields}})[kind]["id"].toString();
    }

    QString addSubnet(const QString& cidr) const
    {
        return add("subnet",
                   {{"network_id", add("network", {{"name", cidr}})}, {"cidr", cidr}, {"ip_version", 4}});
    }

    QStringList create(const QStringList& inputs = {}) const
    {
        return createFrom("magic-castle", m_values, inputs);
    }
    static QStringList change(const QString& input) { return {"change", "c", "--var", input, "--yes"}; }

    void requireDestroyLeavesWhatWasThere() const
    {
        must({"destroy", "c", "--yes", "--consent", "destroy-cloud"});
        QVERIFY2(eventually([this] {
                     return m_cloud.resources()
                         .filter(QRegularExpression("^(?!port|network|subnet|router)"))
                         .isEmpty();
                 }),
                 qPrintable(m_cloud.resources().join('\n')));
        QCOMPARE(m_cloud.resources().filter("-port"), QStringList());
        QCOMPARE(each(json({"vault", "ls", "-r", "secret"}), "path"),
                 QStringList("secret/hpcdeck/accounts/openstack/prod"));
    }

private Q_SLOTS:
    void initTestCase()
    {
        useLocalSources();
        enterWorldOf(m_cloud, m_box);
        m_cloud.addAccount("prod");
        m_values = m_box.write("c.tfvars", R"(cluster_name = "mc"
domain   = "example.org"
image    = "Rocky-9"
nb_users = 2
instances = {
  mgmt  = { type = "m1.small", tags = ["puppet", "mgmt", "nfs"] }
  login = { type = "m1.small", tags = ["login", "public", "proxy"] }
  node  = { type = "m1.small", count = 2, tags = ["node", "pool"] }
}
volumes     = { nfs = { home = { size = 1 }, scratch = { size = 1 } } }
public_keys = [")" + readFile(m_key + ".pub").trimmed() +
                                               "\"]\n");
    }

    void whatIsMissingIsNamedBeforeAnythingIsMade()
    {
        VERIFY_HAS(must(create(), 2), "The project has no subnet");
        m_subnet = addSubnet("192.168.100.0/24");
        const QJsonValue external = network("GET", "networks?router:external=true", {})["networks"][0]["id"];
        const QString router =
            add("router", {{"external_gateway_info", QJsonObject{{"network_id", external}}}});
        network("PUT", "routers/" + router + "/add_router_interface", {{"subnet_id", m_subnet}});

        const QString one = R"(instances={mgmt={type="%1",count=%2,tags=["puppet","login","public"]}})";
        VERIFY_HAS(must(create({one.arg("m1.smal", "1")}), 2), "Did you mean m1.small?");
        VERIFY_HAS(must(create({one.arg("m1.large", "6")}), 2),
                   "The cluster needs 24 more vCPUs, and 20 are left");
        QCOMPARE(m_cloud.bill(), QStringList());
    }

    void theFormHasTheProjectsLists()
    {
        FormDriver driver(m_box.services());
        driver.form.startNew("magic-castle");
        driver.settle();
        driver.form.applyPreset("dev");
        QVERIFY(eventually([&] { return driver.row("subnet_id").text == m_subnet; }, 120));
        QVERIFY(eventually([&] { return driver.row("os_ext_network").choices == QStringList("public"); }));
        QVERIFY(driver.row("image").choices.contains("Rocky-9"));
        QVERIFY(driver.row("instances.node.type").choices.contains("g1.large"));
    }

    void aKilledCreateIsRecovered()
    {
        killAtCall(create(), "POST .*/floatingips$", m_cloud, m_box);
        killAtCall({"recover", "c", "--yes"}, "POST .*/os-volume_attachments$", m_cloud, m_box);
        must({"recover", "c", "--yes"});
        QCOMPARE(m_cloud.bill(), QStringList({"floating_ip", "instance", "instance", "volume", "volume"}));
        QCOMPARE(json({"cloud", "leftovers", "prod"}), QJsonArray());
    }

    void aSecondSubnetBreaksNoPlan()
    {
        addSubnet("192.168.7.0/24");
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void itIsSettingUpAndItsAccountsCanBeHandedOver()
    {
        must({"set", "--cluster", "c", "ssh_identity_file", m_key});
        QCOMPARE(each(json({"health", "c"}), "kind"), QStringList("setting-up"));
        VERIFY_HAS(must({"setup-log", "c"}), "--- cloud-init\n");

        const QJsonValue guests = json({"handover", "c"});
        QCOMPARE(guests["user"], "user[1-2]");
        QCOMPARE(filesWith(m_box.secret("c", guests["reference"].toString(), "password").toUtf8(), m_box),
                 QStringList());
        QCOMPARE(must(Command{"find", {m_box.home(), "-name", "*.zip"}}), "");
        const QString admin = json({"handover", "c", "--user", "admin"})["reference"].toString();
        const QString key = m_box.write("admin", m_box.secret("c", admin, "ssh_private_key").toUtf8());
        const QStringList login{"-F",           "none",
                                "-i",           key,
                                "-o",           "StrictHostKeyChecking=no",
                                "-o",           "UserKnownHostsFile=/dev/null",
                                "-q",           "centos@" + guests["host"].toString(),
                                "sudo hostname"};
        VERIFY_HAS(must(Command{"ssh", login}), "login1");
    }

    void itsPoolIsSwitchedAndItsVolumesGrow()
    {
        VERIFY_HAS(must({"node", "power-up", "c", "login1", "--yes"}, 2), "The pool has node[1-2]");
        must({"node", "power-up", "c", "node2", "--yes"});
        must(change("volumes={nfs={home={size=2},scratch={size=1}}}"));
        QCOMPARE(m_cloud.resources().filter("instance mc-node"), QStringList("instance mc-node2"));
        VERIFY_HAS(must(change("volumes={nfs={home={size=2}}}"), 2),
                   "The volume mgmt1-nfs-scratch is deleted");
        must({"node", "power-down", "c", "node2", "--yes"});
        QCOMPARE(m_cloud.resources().filter("instance mc-node"), QStringList());
    }

    void destroyLeavesNothing() { requireDestroyLeavesWhatWasThere(); }

    void theContractsRootWorksAsAUsersOwn()
    {
        // Without our overlay, one of Magic Castle's scripts fails on a path with a space.
        const Sandbox plain("hpcdeck-test");
        m_cloud.addAccount("prod");
        QString root = readText(sharedFile("contracts/magic-castle-root.txt")).section('\n', 1);
        const auto without = [&](const char* pattern) {
            root.remove(QRegularExpression(pattern, QRegularExpression::DotMatchesEverythingOption));
        };
        without(R"(data "tfe_workspace".*?\n\})");
        without(R"("profile::slurm::controller::tfe_workspace"[^\n]*)");
        without(R"(\nmodule "dns".*)");
        // The site's own names, and its fork, of which 15.6.1 is the nearest release.
        root.replace(QRegularExpression(R"re("[pc]\d-[\d.]+gb")re"), "\"m1.small\"")
            .replace(QRegularExpression(R"re("(AlmaLinux-9|snapshot-[^"]+)")re"), "\"Rocky-9\"");
        root.replace("calculquebec/magic_castle_formation.git//openstack?ref=edx",
                     "ComputeCanada/magic_castle.git//openstack?ref=15.6.1");
        // The stand-in has small disks, and forwards one public address.
        root.replace(QRegularExpression(R"(size\s*=\s*[15]00\b)"), "size = 10")
            .replace(R"(["public", "proxy"])", R"(["proxy"])");
        m_box.write("root/main.tf", root.toUtf8());
        m_box.write("root/keys/sshkeys.pub", readFile(m_key + ".pub"));
        m_box.write("root/config.yaml", "motd: ours\n");
        m_box.write("root/hieradata/login.yaml", "note: ours\n");
        m_box.write("root/Puppetfile", "mod 'puppet-caddy'\n");
        const QByteArray key = "-----BEGIN PRIVATE KEY-----\nthe-eyaml-key\n";
        const QString values = m_box.write("root.tfvars", R"(TFC_WORKSPACE_NAME = "none"
config_type = "dev"
prometheus_password = "the-prometheus-password"
os_ext_network = "public"
eyaml_key = ")" + key.toBase64() + "\"\n");
        must(createFrom(m_box.path("root"), values, {"subnet_id=" + m_subnet}) << "--provider"
                                                                               << "openstack");
        QCOMPARE(m_cloud.resources().filter("instance evolo-").size(), 7);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        for (const QByteArray& secret :
             {key.toBase64(), QByteArray("the-eyaml-key"), QByteArray("the-prometheus-password")}) {
            QCOMPARE(filesWith(secret, plain), QStringList());
        }
        QCOMPARE(must(Command{"find", {plain.home(), "-name", "*.zip"}}), "");
        requireDestroyLeavesWhatWasThere();
    }
};

SUITE(RealMagicCastleTest, "real_magic_castle")

} // namespace hpcdeck

#include "real_magic_castle_test.moc"
