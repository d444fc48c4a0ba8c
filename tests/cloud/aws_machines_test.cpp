#include "tests/support/cloud_stand_in.h"
#include "tests/support/elastic.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// What aws/provider.sh does, on virtual machines. Their internet answers only an instance with a public
// address.
class AwsMachinesTest : public QObject {
    Q_OBJECT

    static constexpr auto spotNode = "simpl-s-1";

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "aws", "virtual"};

private Q_SLOTS:
    // A first boot ends only once apt has read all its sources.
    void initTestCase()
    {
        m_cloud.addAccount("prod");
        m_cloud.set(
            {{"vendor_data",
              "#!/bin/sh\necho 'deb [trusted=yes] http://198.51.100.1/ ./' >/etc/apt/sources.list\n"}});
        must(m_cloud.create({"image=Debian 13", "head_flavor=t3.small", "compute_flavor=t3.small",
                             "compute_node_count=0", "node_groups={s={count=1,always_on=0,spot=true}}",
                             "idle_minutes=0.5", R"(partitions={main={groups=["compute","s"]}})"}));
    }

    void theHeadIsTheOnlyWayOutAlsoAfterASleep()
    {
        awaitPower("c", "off", 600);
        submitJob("c", "", "[ -n \"$SLURM_RESTART_COUNT\" ] || sleep 9999");
        awaitJobState("c", "1", "RUNNING", 900);
        QCOMPARE(asRoot("c", "for _ in 1 2 3; do curl -fsS 198.51.100.1/peer; echo; done | uniq", spotNode),
                 "192.168.100.50");
        const QString through = "ip route add %1 via 192.168.100.%2 metric 1; curl -sm 9 -o /dev/null -w "
                                "'%{http_code}' %1/peer || true; "
                                "ip route del %1 metric 1";
        QCOMPARE(asRoot("c", through.arg("198.51.100.1", "1"), spotNode), "000");
        QCOMPARE(asRoot("c", through.arg("169.254.169.254", "1"), spotNode), "401");
        // That would be the head's role.
        QCOMPARE(asRoot("c", through.arg("169.254.169.254", "50"), spotNode), "000");
        QCOMPARE(asConsumer("c", "curl -sm 9 -w '%{http_code}' 169.254.169.254 || true"), "000");
    }

    void aReclaimRequeuesTheJob()
    {
        m_cloud.steer("reclaim", QJsonObject{{"id", m_cloud.idOf("instance", "-s-1")}});
        QVERIFY(
            eventually([] { return asConsumer("c", "scontrol show job 1").contains("Restarts=1"); }, 120));
        awaitJobState("c", "1", "COMPLETED", 1200);
        requireDestroyLeavesNothing(m_cloud);
    }
};

SUITE(AwsMachinesTest, "aws_machines")

} // namespace hpcdeck

#include "aws_machines_test.moc"
