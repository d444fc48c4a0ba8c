#include "contract.h"
#include "services/cloud/clouds.h"
#include "services/core/text.h"
#include "tests/support/cloud_stand_in.h"
#include "tests/support/elastic.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// One cluster's life, through the product and the real provider. Its instances are the stand-in's, unless
// HPCDECK_TEST_ACCOUNT names an account in the operator's own hpcdeck. The cluster is then kept there, so
// that it can be destroyed whatever becomes of this.
class ContractLifeTest : public QObject {
    Q_OBJECT

    static constexpr auto name = "hpcdeck-test-life";

    QString m_account = qEnvironmentVariable("HPCDECK_TEST_ACCOUNT");
    QString m_provider = testedCloud();
    // Light instances have no NFS, no volume of their own, and no packages for accounting.
    bool m_hasWholeMachines = testedMachines() == "virtual";
    std::optional<Sandbox> m_box;
    std::optional<CloudStandIn> m_cloud;
    QString m_deploymentId;
    QString m_head;
    bool m_isOurs = false;

    static QString headInstance() { return asRoot(name, "cat /var/lib/cloud/data/instance-id"); }

    static bool exists() { return each(json({"list"}), "name").contains(name); }

    static QStringList destroy() { return {"destroy", name, "--yes", "--consent", "destroy-cloud"}; }

    QStringList create() const
    {
        QStringList words{"create", name,          "--provider", m_provider,  "--account",  m_account,
                          "--yes",  "--requester", name,         "--consent", "local-state"};
        const QString region =
            m_cloud ? m_cloud->fact("region").toString() : qEnvironmentVariable("HPCDECK_TEST_REGION");
        QStringList inputs{"region=" + region, "compute_node_count=1", "home_size_gb=10"};
        if (m_cloud) {
            inputs << "image=Debian 13" << m_cloud->fact("inputs").toVariant().toStringList();
        }
        if (!m_hasWholeMachines) {
            inputs << "accounting=false";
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

    void requireInstancesBilled(int count)
    {
        requireBill(m_cloud ? m_cloud->billWith(count) : QStringList());
    }

    QString smallGroup(const QString& more) const
    {
        const QString flavor = m_cloud ? ",flavor=" + compactJson(m_cloud->fact("small_flavor")) : QString();
        return "node_groups={small={count=1" + more + flavor + "}}";
    }

    void requireHistory() const
    {
        if (m_hasWholeMachines) {
            QCOMPARE(json({"history", name, "counted"})[0]["account"], "main");
        }
    }

    // What the cloud says when the head orders that instance off.
    static QString switchOffFromHead(const QString& id)
    {
        const QString program = "import config, switch; switch.Switch(config.PRIVATE / 'credential')"
                                ".switch_off(config.Node('it', " +
                                id + ", 0))";
        return asRoot(name, "cd /etc/hpc/power; python3 -Bc " + shellQuote(program) + " 2>&1 || true");
    }

    void createWithAFailedBoot(const CloudStandIn& cloud)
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
            m_cloud.emplace(m_box.emplace(), m_provider, testedMachines()).addAccount(m_account);
        } else {
            const QJsonValue accounts = json({"account", "list"});
            m_provider = each(accounts, "provider").value(each(accounts, "name").indexOf(m_account));
            m_hasWholeMachines = true;
        }
        QVERIFY2(!exists(), "An earlier run has left its cluster. Destroy that first.");
        m_isOurs = true;
        if (m_cloud && m_hasWholeMachines) {
            createWithAFailedBoot(*m_cloud);
        } else {
            must(create());
        }
        m_head = headInstance();
        m_deploymentId = json({"show", name})["deployment_id"].toString();
        QCOMPARE(kindsOfProblems(name, {"--check-nodes"}), QStringList());
    }

    void itGainsAGroupAndRunsAnMpiJobOnTwoMachines()
    {
        changeInputs(name, {smallGroup(""), R"(partitions={main={groups=["compute","small"]}})"});
        requireInstancesBilled(3);
        QCOMPARE(asConsumer(name, buildRanks() + " && srun findmnt -no FSTYPE /home") == "nfs4",
                 m_hasWholeMachines);
        const QString job = asConsumer(name, "srun -N2 ./ranks");
        QVERIFY2(job.startsWith("2 ranks:") && job.contains("compute-1") && job.contains("small-1"),
                 qPrintable(job));
    }

    void aNewHeadHasTheFilesTheQueueAndTheHistory()
    {
        asConsumer(name, "srun -N2 -J counted true");
        // It writes to one open file all along.
        const QString writer =
            asConsumer(name, "sbatch --parsable --no-requeue -o lines --wrap "
                             "'i=0; until [ -e /tmp/go ]; do echo $((i += 1)) || exit; sleep 1; done'");
        const QString held = asConsumer(name, "sbatch --parsable --hold --wrap true");
        const auto stateOf = [](const QString& job) {
            return asConsumer(name, "squeue -h -t all -o %T -j " + job);
        };
        QVERIFY(eventually([&] { return stateOf(writer) == "RUNNING"; }, 120));

        must({"node", "replace", name, "head", "--yes", "--consent", "replace-head"});
        QVERIFY(std::exchange(m_head, headInstance()) != headInstance());
        QCOMPARE(stateOf(writer), "RUNNING");
        QCOMPARE(stateOf(held), "PENDING");
        asRoot(name, "touch /tmp/go", asConsumer(name, "squeue -h -o %N -j " + writer));
        QVERIFY(eventually([&] { return stateOf(writer) == "COMPLETED"; }, 300));
        asConsumer(name, "scancel " + held + "; seq $(wc -l <lines) | cmp - lines");
        requireHistory();
    }

    void itsVolumeGrowsAndItsNodesMountAnExport()
    {
        if (!m_hasWholeMachines) {
            QSKIP("This takes whole machines, as in `./run test long`.");
        }
        asRoot(
            name,
            "mkdir /srv/data; echo shared >/srv/data/file; exportfs -o ro,fsid=9 192.168.100.0/24:/srv/data");
        must({"change", name, "--var", "home_size_gb=20", "--var",
              R"(mounts={"/data"="192.168.100.50:/srv/data"})", "--yes"});
        QCOMPARE(asConsumer(name, "df -BG --output=size /home /var/lib/hpc-system | xargs"),
                 "1G-blocks 20G 2G");
        QCOMPARE(asConsumer(name, "srun -N2 cat /data/file"), "shared\nshared");
        must({"change", name, "--unset", "mounts", "--yes"});
        QCOMPARE(asConsumer(name, "srun -N2 ls /data"), "");
    }

    void itsNodesBecomeElastic()
    {
        changeInputs(name, {"compute_always_on=0", smallGroup(",always_on=0"),
                            m_hasWholeMachines ? "idle_minutes=0.5" : "idle_minutes=0.1"});
        awaitPower(name, "off off", 1200);
        requireInstancesBilled(1);
        QCOMPARE(json({"drift", name}), QJsonArray());
    }

    void theHeadCanSwitchNeitherItselfNorTheNodeOfAnotherCluster()
    {
        const QString refusal = m_cloud ? m_cloud->fact("refusal_of_head").toString() : QString();
        if (refusal.isEmpty()) {
            QSKIP("This cloud has no right that is narrower than a project, or is a real one.");
        }
        VERIFY_HAS(switchOffFromHead("config.Config.load().head.id"), refusal);
        const QJsonValue other = m_cloud->steer("other-node")[0];
        VERIFY_HAS(switchOffFromHead(compactJson(other)), refusal);
        m_cloud->steer("other-node", QJsonObject{{"id", other}});
        QCOMPARE(switchOffFromHead("config.Config.load().nodes[0].id"), "");
    }

    void itRenewsEverything()
    {
        QCOMPARE(each(json({"rotate", name, "--what", "all", "--yes"}), "version"), QStringList(4, "2"));
    }

    void anMpiJobWakesBothMachinesWhichGoOffAgain()
    {
        changeInputs(name, {"setup_script=touch /changed"});
        const QString job = submitJob(name, "-N2", "srun ls /changed && srun ./ranks >woken");
        awaitJobState(name, job, "COMPLETED", 1200);
        VERIFY_HAS(asConsumer(name, "cat woken"), "2 ranks:");
        QCOMPARE(json({"drift", name}), QJsonArray());
        awaitPower(name, "off off", 1200);
        requireInstancesBilled(1);
        QCOMPARE(kindsOfProblems(name), QStringList());
    }

    void itShrinks()
    {
        must({"change", name, "--unset", "node_groups", "--unset", "partitions", "--unset",
              "compute_always_on", "--yes"});
        QCOMPARE(each(json({"nodes", name}), "name"), QStringList("simpl-compute-1"));
        requireInstancesBilled(2);
    }

    void itStopsAndStartsWithItsHomeAndItsQueue()
    {
        const QString job = asConsumer(name, "sbatch --parsable --wrap 'sleep 9999'");
        QVERIFY(eventually(
            [] {
                return each(json({"jobs", name}), "state") == QStringList("RUNNING");
            },
            120));
        const QJsonValue running = json({"cost", name})[0]["per_hour"];

        const Output stop = cli({"stop", name, "--busy-nodes", "requeue", "--yes"});
        QVERIFY2(stop.ok() && !stop.err.contains("was not asked"), stop.err);
        VERIFY_HAS(stop.err, "1 running job will be requeued: " + job);
        VERIFY_HAS(stop.err, cloud::cloudCalled(m_provider).billedWhileStopped);
        requireInstancesBilled(0);
        QCOMPARE(running.isNull(), cloud::cloudCalled(m_provider).hasNoPrices);
        QVERIFY(running.isNull() || json({"cost", name})[0]["per_hour"].toDouble() < running.toDouble());
        QCOMPARE(json({"drift", name}), QJsonArray());

        must({"start", name, "--yes"});
        QCOMPARE(kindsOfProblems(name, {"--check-nodes"}), QStringList());
        VERIFY_HAS(asConsumer(name, "scontrol show job " + job), "Restarts=1");
        QCOMPARE(asConsumer(name, "scancel --me; srun -n2 ./ranks"),
                 "2 ranks: simpl-compute-1 simpl-compute-1");
        QCOMPARE(headInstance(), m_head);
        QVERIFY(!m_hasWholeMachines || must({"job", "script", name, job}).contains("sleep 9999"));
    }

    void aNewClusterTakesUpItsHome()
    {
        const QString waiting = asConsumer(name, "sbatch --parsable --begin=now+1day --wrap true");
        must(destroy() << "--keep-home");
        requireBill({"volume"});
        QVERIFY(each(json({"home", "list"}), "name").contains(name));

        must({"create", name, "--home-from", name, "--yes", "--consent", "local-state"});
        requireInstancesBilled(2);
        QCOMPARE(asConsumer(name, "srun -n2 ./ranks"), "2 ranks: simpl-compute-1 simpl-compute-1");
        QCOMPARE(asConsumer(name, "squeue -h -o %r -j " + waiting), "JobHeldUser");
        requireHistory();
        QCOMPARE(json({"drift", name}), QJsonArray());
    }

    void itIsDestroyedAndLeavesNothing()
    {
        must(destroy());
        if (m_cloud) {
            QCOMPARE(m_cloud->resources(), QStringList());
        }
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

SUITE(ContractLifeTest, "contract_life")

} // namespace hpcdeck

#include "contract_life_test.moc"
