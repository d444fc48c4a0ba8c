#include "services/core/files.h"
#include "tests/support/cloud_stand_in.h"
#include "tests/support/elastic.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// What is AWS's own, against moto. The account has just the policy that the manual gives.
class AwsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "aws", "light"};

    static QString check(const QString& account, int exitCode)
    {
        return must({"account", "check", account}, exitCode).simplified();
    }

    QString addInConsole(const QJsonObject& call, const QString& prefix) const
    {
        return QRegularExpression(prefix + "-[0-9a-f]{8,}")
            .match(m_cloud.steer("add", call)[0].toString())
            .captured();
    }

    QJsonValue launchOf(const QString& nameEnd) const
    {
        return m_cloud.steer("facts", QJsonObject{{"id", m_cloud.idOf("instance", nameEnd)}})[0];
    }

private Q_SLOTS:
    void initTestCase() { m_cloud.addAccount("prod"); }

    void cleanup()
    {
        m_cloud.set({{"denied", QJsonArray()}, {"quotas", QJsonObject()}, {"most_vpcs", 5}});
        m_cloud.steer("faults", QJsonArray());
    }

    void wrongKeysAreNamedAndNotShown()
    {
        VERIFY_HAS(check("prod", 0), "user/operator");
        const QStringList session{"AWS_SECRET_ACCESS_KEY=stand-in-session-secret",
                                  "AWS_SESSION_TOKEN=stand-in-session-token"};
        m_cloud.addAccount("other", session + QStringList("AWS_ACCESS_KEY_ID=ASIASTANDIN"));
        check("other", 0);
        m_cloud.addAccount("other", session + QStringList("AWS_ACCESS_KEY_ID=ASIAEXPIRED"));
        VERIFY_HAS(check("other", 3), "session has expired");
        m_cloud.addAccount(
            "other", session + QStringList{"AWS_ACCESS_KEY_ID=ASIASTANDIN", "AWS_SECRET_ACCESS_KEY=a\"b\\c"});
        const QString said = check("other", 3);
        VERIFY_HAS(said, "AWS refuses the account's keys");
        QVERIFY(!said.contains("stand-in-session"));
        // Keys that last take the session's place.
        m_cloud.addAccount("other");
        check("other", 0);
    }

    void aProfileGetsItsKeysFromTheFileOrFromTheCli()
    {
        const QString keys = m_box.write("keys.json", R"({"Version": 1, "AccessKeyId": "ASIASTANDIN",
"SecretAccessKey": "stand-in-session-secret", "SessionToken": "stand-in-session-token"})");
        qputenv("AWS_CONFIG_FILE",
                m_box.write("config", "[profile Work]\ncredential_process = cat '" + keys.toUtf8() + "'\n")
                    .toUtf8());
        qputenv(
            "AWS_SHARED_CREDENTIALS_FILE",
            m_box
                .write(
                    "credentials",
                    "[lab]\naws_access_key_id = AKIASTANDIN\naws_secret_access_key = stand-in-secret/key+1\n")
                .toUtf8());
        // Debian's CLI goes before an older one from pip.
        qputenv("PATH", "/usr/bin:" + qgetenv("PATH"));
        const auto checkProfile = [this](const QString& profile, int exitCode) {
            must({"account", "add", "p", "--provider", "aws", "--set", "AWS_PROFILE=" + profile, "--set",
                  m_cloud.variables().first()});
            return check("p", exitCode);
        };
        checkProfile("lab", 0);
        checkProfile("Work", 0);
        Command plan = m_cloud.create();
        must(plan.arguments.replaceInStrings(QRegularExpression("^prod$"), "p") << "--plan-only");
        VERIFY_HAS(checkProfile("none", 3), "The profile none gives no keys");
    }

    void eachMissingRightIsNamed()
    {
        m_cloud.set({{"denied", QJsonArray{"ec2:TerminateInstances", "ec2:RevokeSecurityGroupIngress",
                                           "iam:PassRole"}}});
        const QString lacked = "lacks ec2:RevokeSecurityGroupIngress, ec2:TerminateInstances, iam:PassRole";
        VERIFY_HAS(each(json({"account", "check", "prod"}, 3), "message").join(' '), lacked);
        VERIFY_HAS(must(m_cloud.create(), 2), lacked);
        QCOMPARE(m_cloud.resources(), QStringList());
    }

    void theListsArePagedToTheirEndThroughThrottling()
    {
        QCOMPARE(each(json({"cloud", "regions", "prod"}), "name"),
                 QStringList({"eu-west-1", "us-east-1", "us-west-2"}));
        m_cloud.fail({{"call", "DescribeInstanceTypes"}, {"status", 429}, {"times", 2}});
        const QJsonValue flavors = json({"cloud", "flavors", "prod", "--region", "eu-west-1"});
        const QStringList names = each(flavors, "name");
        QVERIFY(names.size() > 500 && !names.contains("t2.micro"));
        QCOMPARE(flavors[names.indexOf("m6i.large")], QJsonObject({{"name", "m6i.large"},
                                                                   {"vcpus", 2},
                                                                   {"memory_mb", 8192},
                                                                   {"gpus", 0},
                                                                   {"available", 16},
                                                                   {"price_per_hour", 0.1},
                                                                   {"currency", "USD"}}));
        QCOMPARE(flavors[names.indexOf("g5.12xlarge")]["gpus"], 4);
        QCOMPARE(flavors[names.indexOf("g5.12xlarge")]["available"], 0);
        QCOMPARE(flavors[names.indexOf("z1d.large")]["price_per_hour"], 0.1);

        m_cloud.fail({{"call", "DescribeRegions"}, {"status", 429}, {"times", 9}});
        VERIFY_HAS(must({"cloud", "regions", "prod"}, 1), "AWS is limiting this account's requests.");
    }

    void badInputIsNamedBeforeAnythingIsMade_data()
    {
        QTest::addColumn<QStringList>("inputs");
        QTest::addColumn<QString>("said");
        const auto add = [](const char* row, const QStringList& inputs, const QString& said) {
            QTest::newRow(row) << inputs << said;
        };
        add("region", {"region=eu-west-9"}, "Did you mean");
        add("flavor", {"compute_flavor=m6i.larg"}, "has no flavor \"m6i.larg\"");
        add("quota", {"compute_node_count=16"}, "needs 34 more vCPUs of standard instances, and 32 are left");
        add("quota of a family", {"compute_flavor=g5.xlarge"}, "4 more vCPUs of G and VT instances");
        add("quota of spot", {"node_groups={s={count=17,spot=true}}"},
            "34 more vCPUs of standard spot instances");
        add("zone", {"zone=eu-west-1x"}, "Choose one of: eu-west-1a");
        add("a flavor that the zone lacks", {"region=us-east-1", "zone=us-east-1e"},
            "us-east-1e has no m6i.large");
        add("VPC", {"vpc_id=vpc-1"}, "has no vpc_id \"vpc-1\"");
        add("image for Graviton", {"image=Debian 13", "compute_flavor=m7g.large"},
            "no image \"Debian 13\" for arm64");
    }

    void badInputIsNamedBeforeAnythingIsMade()
    {
        QFETCH(QStringList, inputs);
        QFETCH(QString, said);
        VERIFY_HAS(must(m_cloud.create(inputs), 2).simplified(), said);
        QCOMPARE(m_cloud.resources(), QStringList());
    }

    void aLimitThatOnlyTheApplyMeetsCostsNothing()
    {
        m_cloud.set({{"most_vpcs", 1}});
        const QString said = must(m_cloud.create(), 1);
        // Two instances, 160 GB of disks, and an address.
        VERIFY_HAS(said, "about 0.221 USD an hour");
        VERIFY_HAS(said, "or give vpc_id.");
        QCOMPARE(m_cloud.bill(), QStringList());
        requireDestroyLeavesNothing(m_cloud);
    }

    void gravitonAndSpotNodesRunInAGivenVpc()
    {
        const QString vpc = addInConsole({{"Action", "CreateVpc"}, {"CidrBlock", "192.168.0.0/16"}}, "vpc");
        const QString gateway = addInConsole({{"Action", "CreateInternetGateway"}}, "igw");
        addInConsole({{"Action", "AttachInternetGateway"}, {"InternetGatewayId", gateway}, {"VpcId", vpc}},
                     "");
        must(m_cloud.create(
            {"vpc_id=" + vpc, "compute_flavor=m7g.large", "compute_always_on=0", "idle_minutes=0.1",
             R"(node_groups={s={count=1,always_on=0,spot=true,flavor="t3.small",disk_gb=40}})",
             R"(partitions={main={groups=["compute","s"]}})"}));
        QVERIFY(m_cloud.resources().filter(QRegularExpression("^(network|gateway) ")).isEmpty());
        for (const char* node : {"-head", "-compute-1", "-s-1"}) {
            QCOMPARE(launchOf(node)["MetadataOptions.HttpTokens"], "required");
            QCOMPARE(launchOf(node)["BlockDeviceMapping.1.Ebs.Encrypted"], "true");
            QCOMPARE(launchOf(node)["SourceDestCheck"], node != QString("-head"));
        }
        // Canonical's, and not the stranger's of a later date.
        QCOMPARE(launchOf("-head")["ImageId"], "ami-00000000000000001");
        QCOMPARE(launchOf("-compute-1")["ImageId"], "ami-00000000000000002");
        VERIFY_HAS(launchOf("-compute-1")["Placement.GroupName"].toString(), "-compute");
        QCOMPARE(launchOf("-s-1")["BlockDeviceMapping.1.Ebs.VolumeSize"], "40");
        awaitPower("c", "off off", 180);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void withNoCapacityAJobTakesAnotherGroup()
    {
        m_cloud.set({{"flavors_without_host", QJsonArray{"m7g.large"}}});
        const QString pinned = submitJob("c", "-w simpl-compute-1");
        QVERIFY(eventually([] { return kindsOfProblems("c") == QStringList("no-capacity"); }, 120));
        VERIFY_HAS(storyOfJob("c", pinned), "no capacity for m7g.large, next try");
        QCOMPARE(asConsumer("c", "scancel --me; srun hostname"), "simpl-s-1");
    }

    void aDestroyCancelsTheSpotRequest()
    {
        QCOMPARE(m_cloud.resources().filter("spot_request").size(), 1);
        requireDestroyLeavesNothing(m_cloud);
        QVERIFY(!m_cloud.wasCalled("DeleteVpc"));
    }
};

SUITE(AwsTest, "aws")

} // namespace hpcdeck

#include "aws_test.moc"
