#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// One cluster's life, through the product and the real provider. Its instances are the stand-in's virtual
// machines, unless HPCDECK_TEST_ACCOUNT names an account in the operator's own hpcdeck. The cluster is then
// kept there, so that it can be destroyed whatever becomes of this.
class OvhLifeTest : public QObject {
    Q_OBJECT

    static constexpr auto name = "hpcdeck-test-life";

    QString m_account = qEnvironmentVariable("HPCDECK_TEST_ACCOUNT");
    std::optional<Sandbox> m_box;
    std::optional<OvhStandIn> m_cloud;
    QString m_deploymentId;
    QString m_head;
    bool m_isOurs = false;

    static QString headInstance() { return asRoot(name, "cat /var/lib/cloud/data/instance-id"); }

    static bool exists() { return each(json({"list"}), "name").contains(name); }

    static QStringList destroy() { return {"destroy", name, "--yes", "--consent", "destroy-cloud"}; }

    QStringList create() const
    {
        QStringList words{"create", name,          "--provider", "ovh",       "--account",  m_account,
                          "--yes",  "--requester", name,         "--consent", "local-state"};
        QStringList inputs{"region=" + qEnvironmentVariable("HPCDECK_TEST_REGION", "GRA11"),
                           "compute_node_count=1"};
        if (m_cloud) {
            inputs << "image=Debian 13"
                   << "head_flavor=d2-2"
                   << "compute_flavor=t0-2";
        }
        for (const QString& input : inputs) {
            words << "--var" << input;
        }
        return words;
    }

    // A real cloud's bill cannot be read at once.
    void requireBill(const QStringList& kinds)
    {
        if (m_cloud) {
            QCOMPARE(m_cloud->bill(), kinds);
        }
    }

    void createWithAFailedBoot(const OvhStandIn& cloud)
    {
        cloud.set({{"vendor_data", "#!/bin/sh\nrm /etc/default/slurmd; mkdir /etc/default/slurmd\n"}});
        const QString said = must(create(), 1);
        VERIFY_HAS(
            said,
            "The set-up failed at first boot. The end of /var/log/cloud-init-output.log on simpl-compute-1");
        VERIFY_HAS(said, "/etc/default/slurmd: Is a directory");
        cloud.set({{"vendor_data", ""}});
        const QString instance = cloud.idOf("instance", "-compute-1");
        asRoot(name, "rmdir /etc/default/slurmd", "simpl-compute-1");
        must({"recover", name, "--yes"});
        QCOMPARE(cloud.idOf("instance", "-compute-1"), instance);
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (m_account.isEmpty()) {
            m_account = "prod";
            m_cloud.emplace(m_box.emplace(), "virtual").addAccount(m_account);
        }
        QVERIFY2(!exists(), "An earlier run has left its cluster. Destroy that first.");
        m_isOurs = true;
        if (m_cloud) {
            createWithAFailedBoot(*m_cloud);
        } else {
            must(create());
        }
        m_head = headInstance();
        m_deploymentId = json({"show", name})["deployment_id"].toString();
        QCOMPARE(json({"health", name, "--check-nodes"}), QJsonArray());
    }

    void itGrowsAndRunsAnMpiJobOnTwoMachines()
    {
        must({"change", name, "--var", "compute_node_count=2", "--yes"});
        requireBill({"floating_ip", "gateway", "instance", "instance", "instance"});
        QCOMPARE(asConsumer(name, buildRanks() + " && srun findmnt -no FSTYPE /home"), "nfs4");
        const QString job = asConsumer(name, "srun -N2 ./ranks");
        QVERIFY2(job.startsWith("2 ranks:") && job.contains("-1") && job.contains("-2"), qPrintable(job));
    }

    void itGainsAccounting()
    {
        must({"change", name, "--var", "accounting=true", "--yes"});
        asConsumer(name, "srun -N2 -J counted true");
        QVERIFY(eventually([] { return json({"history", name, "counted"})[0]["account"] == "main"; }, 60));
    }

    void itRenewsEverything()
    {
        QCOMPARE(each(json({"rotate", name, "--what", "all", "--yes"}), "version"), QStringList(4, "2"));
    }

    void itShrinks()
    {
        must({"change", name, "--var", "compute_node_count=1", "--yes"});
        QCOMPARE(each(json({"nodes", name}), "name"), QStringList("simpl-compute-1"));
        requireBill({"floating_ip", "gateway", "instance", "instance"});
    }

    void itStopsAndStartsWithItsHomeAndItsQueue()
    {
        const QString job = asConsumer(name, "sbatch --parsable --wrap 'sleep 9999'");
        QVERIFY(eventually(
            [] {
                return each(json({"jobs", name}), "state") == QStringList("RUNNING");
            },
            120));
        const double running = json({"cost", name})[0]["per_hour"].toDouble();

        const Output stop = cli({"stop", name, "--busy-nodes", "requeue", "--yes"});
        QVERIFY2(stop.ok() && !stop.err.contains("was not asked"), stop.err);
        VERIFY_HAS(stop.err, "1 running job will be requeued: " + job);
        VERIFY_HAS(stop.err, "The gateway and the floating IP stay billed");
        requireBill({"floating_ip", "gateway"});
        QVERIFY(json({"cost", name})[0]["per_hour"].toDouble() < running);
        QCOMPARE(json({"drift", name}), QJsonArray());

        must({"start", name, "--yes"});
        QCOMPARE(json({"health", name, "--check-nodes"}), QJsonArray());
        VERIFY_HAS(asConsumer(name, "scontrol show job " + job), "Restarts=1");
        QCOMPARE(asConsumer(name, "scancel --me; srun -n2 ./ranks"),
                 "2 ranks: simpl-compute-1 simpl-compute-1");
        QCOMPARE(headInstance(), m_head);
        VERIFY_HAS(must({"job", "script", name, job}), "sleep 9999");
    }

    void itIsDestroyedAndLeavesNothing()
    {
        must(destroy());
        requireBill({});
        const Output leftovers = cli({"cloud", "leftovers", m_account, "--json"});
        QVERIFY2(leftovers.out.startsWith('[') && !leftovers.out.contains(m_deploymentId.toUtf8()),
                 leftovers.out + leftovers.err);
    }

    void cleanupTestCase()
    {
        if (m_isOurs && exists()) {
            must(destroy());
        }
    }
};

SUITE(OvhLifeTest, "ovh_life")

} // namespace hpcdeck

#include "ovh_life_test.moc"
