#include "models/actions/slurm_tasks.h"
#include "models/actions/start_task.h"
#include "models/fleet/fleet.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// Views, findings and actions on the Slurm of the Debian release that HPCDECK_NODE_RELEASE names. Besides two
// real nodes, the second with GPUs, it has cloud nodes that never come up.
class SlurmTest : public QObject {
    Q_OBJECT

    static constexpr auto plain = "simpl-compute-1";
    static constexpr auto sharded = "simpl-compute-2";

    Sandbox m_box;

    static QJsonValue node(const QString& name) { return json({"nodes", "c", "node:" + name})[0]; }
    static QString submit(const QString& options)
    {
        return asConsumer("c", "sbatch --parsable -o /dev/null --mem=10 --wrap 'sleep 999' " + options);
    }
    static bool becomes(const QString& id, const QString& state)
    {
        const auto isSo = [&] {
            const QJsonArray jobs = json({"jobs", "c"}).toArray();
            return std::any_of(jobs.begin(), jobs.end(), [&](const QJsonValue& job) {
                return job["id"] == id && job["state"] == state;
            });
        };
        return eventually(isSo, 90);
    }
    static QStringList findings()
    {
        return each(QJsonDocument::fromJson(cli({"health", "c", "--json"}).out).array(), "kind");
    }
    // Each target's name and result.
    static QStringList act(const QStringList& words, int exitCode = 0)
    {
        const Output output = cli(words + QStringList{"--yes", "--json"});
        if (output.exitCode != exitCode) {
            throw Error(QString("It ended with %1.").arg(output.exitCode), output.complaint(), {});
        }
        QStringList results;
        for (const QJsonValue row : QJsonDocument::fromJson(output.out).array()) {
            results << row["name"].toString() + ' ' + row["result"].toString();
        }
        return results;
    }
    static void configure(const QString& script)
    {
        asRoot("c",
               script + "\nservice slurmctld restart\nuntil scontrol ping | grep -q UP; do sleep 0.2; done");
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--yes"});
        const QHash<QString, QString> releases{{"bookworm", "22.05"}, {"trixie", "24.11"}, {"forky", "26."}};
        VERIFY_HAS(asConsumer("c", "scontrol --version"),
                   releases[qEnvironmentVariable("HPCDECK_NODE_RELEASE", "bookworm")]);
        const QString describe =
            R"(service slurmd stop; sed -i '/^NODE_CONF/s/"$/ %1"/' /etc/default/slurmd)";
        asRoot("c", describe.arg("Feature=real"), plain);
        asRoot("c", describe.arg("Feature=real Gres=gpu:2,shard:8"), sharded);
        configure(R"(scontrol delete NodeName=simpl-compute-[1-2]
cd /etc/slurm
printf 'NodeName=simpl-compute-2 Name=%s\n' \
  'gpu File=/dev/zero' 'gpu File=/dev/full' 'shard Count=8' >gres.conf
sed -i '/^PartitionName/d; /^ResumeTimeout/d' slurm.conf
cat >>slurm.conf <<END
GresTypes=gpu,shard
PrivateData=cloud
SuspendProgram=/bin/true
ResumeProgram=/bin/true
ResumeTimeout=9000
NodeName=spec CPUs=16 Sockets=1 CoresPerSocket=16 CoreSpecCount=2 RealMemory=1000 State=CLOUD
NodeName=typed CPUs=8 Gres=gpu:a100:2,gpu:v100:14 RealMemory=1000 State=CLOUD
NodeName=off CPUs=1 RealMemory=1000 State=CLOUD
NodeName=gpu1-ib,gpu2-ib CPUs=1 RealMemory=1000 State=CLOUD
NodeSet=real Feature=real
PartitionName=main Nodes=real Default=YES
PartitionName=cloud Nodes=spec,typed,off,gpu1-ib,gpu2-ib SuspendTime=9000
END)");
        for (const char* name : {plain, sharded}) {
            asRoot("c", "service slurmd start", name);
        }
        QVERIFY(eventually([] { return json({"nodes", "c", "partition:main"}).toArray().size() == 2; }, 90));
        QVERIFY2(eventually([] { return findings().isEmpty(); }, 90), cli({"health", "c"}).out);
    }

    // One test's requests do not add up with another's to a flood.
    void init() { m_box.services().lastSeen.setCounts("c", {}); }

    void cleanup()
    {
        asRoot("c", "scancel --partition=main");
        QVERIFY(eventually([] { return json({"jobs", "c", "partition:main"}).toArray().isEmpty(); }, 90));
    }

    void eachViewAgreesWithSlurm()
    {
        const QString id = submit("-J 'a b|c' -t 10 -w " + QString(plain));
        QVERIFY(becomes(id, "RUNNING"));
        const QJsonValue job = json({"jobs", "c"})[0];
        QCOMPARE(job["name"], "a b|c");
        QCOMPARE(job["node_list"], plain);
        QCOMPARE(job["time_limit"], "10:00");
        QCOMPARE(node(plain)["state"], "MIXED");
        QCOMPARE(node(plain)["memory_allocated_mb"], 10);
        QCOMPARE(each(json({"nodes", "c"}), "name").join('\n'), asRoot("c", "sinfo -hN -o %N | sort -u"));
        const QJsonValue partition = json({"partitions", "c", "main"})[0];
        QCOMPARE(partition["cpus"], 4);
        QCOMPARE(partition["cpus_allocated"], 1);
        QVERIFY(each(json({"requests", "c"}), "user").contains("simpl_user"));
    }

    void shardsHoldTheirGpu()
    {
        QCOMPARE(node(sharded)["gpus"], 2);
        QVERIFY(becomes(submit("--gres=shard:3"), "RUNNING"));
        QCOMPARE(node(sharded)["gpus_allocated"], 1);
    }

    void nodesInMaintenanceAreNotInService()
    {
        asRoot("c", "scontrol create reservation=r1 starttime=now duration=10 users=root flags=maint nodes=" +
                        QString(plain));
        QCOMPARE(each(json({"reservations", "c"}), "node_list"), QStringList(plain));
        QVERIFY(eventually([] { return findings() == QStringList("maintenance"); }, 60));
        QCOMPARE(json({"partitions", "c", "main"})[0]["nodes_unavailable"], 1);
        asRoot("c", "scontrol delete reservation=r1");
        QVERIFY(eventually([] { return findings().isEmpty(); }, 60));
    }

    void anActionOnNodesTellsWhatBecameOfEach()
    {
        const QString both = "simpl-compute-[1-2]";
        const QString first = plain + QString(' ');
        const QString second = sharded + QString(' ');
        QCOMPARE(act({"node", "drain", "c", plain + QString(",zz"), "--reason", "fan"}, 1).value(1),
                 "zz unseen");
        QCOMPARE(each(json({"log", "c"}), "result").first(), "failed");
        act({"node", "drain", "c", plain, "--reason", "fan"});
        QCOMPARE(act({"node", "drain", "c", plain, "--reason", "fan"}), QStringList(first + "already"));
        QCOMPARE(findings(), QStringList("drained"));
        QCOMPARE(act({"node", "resume", "c", both}), QStringList({first + "changed", second + "already"}));
        QCOMPARE(findings(), QStringList());

        QCOMPARE(act({"node", "down", "c", plain, "--reason", "\"fan\""}), QStringList(first + "changed"));
        QCOMPARE(json({"health", "c"}, 3)[0]["kind"], "down");
        QCOMPARE(json({"list"})[0]["health"], "critical");
        VERIFY_HAS(cli({"node", "resume", "c", plain, "--yes"}).err,
                   "1 node changed: simpl-compute-1 (idle)");
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QCOMPARE(json({"list"})[0]["health"], "ok");

        VERIFY_HAS(must({"node", "reboot", "c", "off", "--yes"}, 1),
                   "1 node did not change: off (powered down)");
    }

    void namesThatEndInTextAreTaken()
    {
        const QStringList changed{"gpu1-ib changed", "gpu2-ib changed"};
        QCOMPARE(act({"node", "drain", "c", "gpu1-ib,gpu2-ib", "--reason", "fan"}), changed);
        QCOMPARE(act({"node", "resume", "c", "gpu[1-2]-ib"}), changed);
    }

    // Slurm 24.11 keeps the reason of a node that was resumed.
    void aNodeThatCrashesReturnsWhateverItWasDrainedForBefore()
    {
        act({"node", "drain", "c", plain, "--reason", "fan"});
        act({"node", "resume", "c", plain});
        asRoot("c", "scontrol update State=DOWN Reason='fan : Not responding' NodeName=" + QString(sharded));
        const QString both = "simpl-compute-[1-2]";
        // The boot must come later than the node's last word.
        must({"run", "c", both, "--",
              "sudo touch /run/before; sudo setsid -f sh -c 'pkill -STOP -x slurmd; sleep 3; reboot' "
              ">/dev/null 2>&1"});
        QVERIFY(eventually(
            [&] {
                return cli({"run", "c", both, "--",
                            "test ! -e /run/before && ! pgrep -f 'rejoin[.]sh' && test -e /run/slurmd.pid"})
                    .ok();
            },
            90));
        QVERIFY2(eventually([] { return findings().isEmpty(); }, 60), cli({"nodes", "c"}).out);
    }

    void anActionOnAPartitionIsReadBack()
    {
        QCOMPARE(act({"partition", "drain", "c", "main"}), QStringList("main changed"));
        QCOMPARE(findings(), QStringList("partition-not-up"));
        QCOMPARE(act({"partition", "up", "c", "main"}), QStringList("main changed"));
        QCOMPARE(act({"partition", "up", "c", "main"}), QStringList("main already"));
        QCOMPARE(act({"partition", "up", "c", "nosuch"}, 1), QStringList("nosuch unseen"));
    }

    void anActionOnJobsTellsWhatBecameOfEach()
    {
        const QString running = submit("");
        const QString waiting = submit("--begin=now+1day");
        QVERIFY(becomes(running, "RUNNING"));
        QCOMPARE(act({"job", "hold", "c", running, waiting}, 1),
                 QStringList({running + " unchanged", waiting + " changed"}));
        QCOMPARE(act({"job", "hold", "c", waiting}), QStringList(waiting + " already"));
        const QString account = must({"job", "release", "c", "4242", waiting, "--yes"}, 1);
        VERIFY_HAS(account,
                   "partly done. 1 job changed: " + waiting + " (pending). 1 job cannot be found: 4242.");
        QVERIFY2(!account.contains("refused"), qPrintable(account));
        QCOMPARE(act({"job", "requeue", "c", running}), QStringList(running + " changed"));
        QCOMPARE(act({"job", "cancel", "c", waiting, "99999"}, 1),
                 QStringList({waiting + " changed", "99999 unseen"}));
        QCOMPARE(act({"job", "cancel", "c", waiting}), QStringList(waiting + " already"));
        QCOMPARE(act({"job", "cancel", "c", "99999"}, 1), QStringList("99999 unseen"));
    }

    void aSteppedArrayTakesEachActionAsItIsListed()
    {
        submit("--begin=now+1day --array=0-90:10");
        const QJsonValue array = json({"jobs", "c"})[0];
        QCOMPARE(array["tasks"], 10);
        for (const char* verb : {"hold", "release", "cancel"}) {
            QCOMPARE(act({"job", verb, "c", array["id"].toString()}).filter(" changed").size(), 10);
        }
    }

    void moreIdsThanOneArgumentHoldsAreTaken()
    {
        const QString id = submit("--begin=now+1day");
        QStringList words{"job", "hold", "c"};
        for (int unknown = 1'000'000; unknown < 1'017'000; ++unknown) {
            words << QString::number(unknown);
        }
        const QStringList results = act(words << id, 1);
        QCOMPARE(results.size(), 17'001);
        QCOMPARE(results.value(17'000), id + " changed");
    }

    void aJobOverItsPartitionsMemoryNeverStarts()
    {
        const QString id = submit("--hold --mem=500");
        asRoot("c",
               "scontrol update PartitionName=main MaxMemPerNode=100; scontrol release " + id + " || true");
        QVERIFY2(eventually([] { return findings() == QStringList("never-starts"); }, 90),
                 cli({"jobs", "c"}).out);
        asRoot("c", "scontrol update PartitionName=main MaxMemPerNode=0");
    }

    void aRemarkOnSlurmConfFailsNothing()
    {
        asRoot("c", "echo ControlMachine=old >>/etc/slurm/slurm.conf");
        VERIFY_HAS(asRoot("c", "squeue 2>&1"), "Ignoring ControlMachine");
        QCOMPARE(act({"partition", "down", "c", "main"}), QStringList("main changed"));
        QCOMPARE(act({"partition", "up", "c", "main"}), QStringList("main changed"));
    }

    // The remark is still made.
    void aWatchKeepsItsProgramsAndSeesEachChange()
    {
        fleet::Fleet fleet(m_box.services());
        fleet.setShown("c");
        QVERIFY(eventually([&] { return fleet.view("c") != nullptr; }));
        // By their arguments, as other queries run scontrol and squeue for a moment beside them.
        const auto programs = [] {
            return asRoot("c", "pgrep -f '^scontrol -a -d$|^squeue --iterate'").split('\n');
        };
        const QStringList kept = programs();
        QCOMPARE(kept.size(), 2);

        const auto seen = [&] { return fleet.view("c")->snapshot; };
        submit("--hold -J '\n\nscontrol: '");
        QVERIFY(eventually([&] { return seen()->jobs.value(0).name == u"\n\nscontrol: "; }));
        const slurm::ActionSet& set = slurm::nodeActions();
        tasks::Task* task = actions::act(fleet, "c", set, set.actions.first(), {plain}, "fan");
        QVERIFY(eventually([&] { return task->isAsking(); }));
        task->prompt().answer({true});
        QVERIFY(eventually([&] { return task->isFinished() && seen()->node(plain)->has("DRAIN"); }));
        VERIFY_HAS(task->result().message, "1 node changed");
        asRoot("c", "scancel --partition=main; scontrol update State=RESUME NodeName=" + QString(plain));
        QVERIFY(eventually([&] { return seen()->jobs.isEmpty() && !seen()->node(plain)->isBad(); }));
        QCOMPARE(programs(), kept);
        asRoot("c", "sed -i /^ControlMachine/d /etc/slurm/slurm.conf");
    }

    void aClosedWatchLeavesNoProgramBehind()
    {
        QVERIFY(eventually([] { return asRoot("c", "pgrep -x 'scontrol|squeue' || true").isEmpty(); }));
    }

    void whatPrivateDataHidesIsMarked()
    {
        submit("--hold");
        asRoot("c", "sbatch --hold -o /dev/null -D /tmp --wrap true");
        configure("sed -i 's/^PrivateData=.*/&,jobs,reservations/' /etc/slurm/slurm.conf");
        const Output jobs = cli({"jobs", "c", "--json"});
        const Output reservations = cli({"reservations", "c"});
        const QStringList kinds = findings();
        configure("sed -i 's/^PrivateData=.*/PrivateData=cloud/' /etc/slurm/slurm.conf");
        VERIFY_HAS(jobs.err, "only its own jobs");
        VERIFY_HAS(reservations.err, "only its own reservations");
        QCOMPARE(kinds.count("private-data"), 2);
        QCOMPARE(cli({"jobs", "c"}).err, "");
    }

    // Last, as these jobs stay.
    void cloudNodesCountAsSlurmAllocatesThem()
    {
        QVERIFY(becomes(submit("-p cloud -w spec -n 14"), "CONFIGURING"));
        QCOMPARE(node("spec")["cpus"], 14);
        QCOMPARE(node("spec")["cpus_allocated"], 14);
        QVERIFY(becomes(submit("-p cloud --gres=gpu:v100:5"), "CONFIGURING"));
        QCOMPARE(node("typed")["gpus"], 16);
        QCOMPARE(node("typed")["gpus_allocated"], 5);
        QVERIFY(eventually(
            [] {
                return json({"nodes", "c", "state:powering_up"}).toArray().size() == 2;
            },
            60));
        QCOMPARE(findings(), QStringList("powering-up"));
        // Slurm would end the job that it powers up for.
        QCOMPARE(act({"node", "drain", "c", "spec", "--reason", "fan"}, 1), QStringList("spec unchanged"));
        QCOMPARE(node("spec")["cpus_allocated"], 14);
    }
};

SUITE(SlurmTest, "slurm")

} // namespace hpcdeck

#include "slurm_test.moc"
