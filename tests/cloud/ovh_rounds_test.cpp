#include "tests/support/elastic.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>

namespace hpcdeck {

// 200 seeded rounds on six elastic nodes of two flavors. Each submits a job, and some have a fault as well.
class OvhRoundsTest : public QObject {
    Q_OBJECT

    static constexpr int rounds = 200;

    Sandbox m_box;
    OvhStandIn m_cloud{m_box, "light"};
    QRandomGenerator m_random{23};
    QMap<QString, int> m_faults;

    static int jobsInQueue() { return asRoot("c", "squeue -h | wc -l").toInt(); }

    void killRunningNode()
    {
        const QStringList running =
            asRoot("c", "sinfo -Nh -o '%N %T' | awk '$2 ~ /^(idle|mixed|allocated)$/ { print $1 }'")
                .split('\n', Qt::SkipEmptyParts);
        const quint32 choice = m_random.generate();
        if (!running.isEmpty()) {
            const QString nameEnd = running[choice % running.size()].mid(QString("simpl").size());
            m_cloud.steer("crash", QJsonObject{{"id", m_cloud.idOf("instance", nameEnd)}});
            ++m_faults["dead node"];
        }
    }

    void rebootHead()
    {
        const QString boot = "stat -c %y /run/booted";
        const QString before = asRoot("c", boot);
        asRoot("c", "service slurmctld stop; setsid -f sh -c 'sleep 0.5; reboot' >/dev/null 2>&1");
        waitUntil(
            "the head is back",
            [&] {
                QString after = before;
                return succeeds([&] { after = asRoot("c", "squeue >/dev/null; " + boot); }) &&
                       after != before;
            },
            120);
        ++m_faults["head reboot"];
    }

    void causeFault()
    {
        const int fault = m_random.bounded(100);
        if (fault < 6) {
            m_cloud.set({{"starts_without_host", 1}});
            ++m_faults["dropped start"];
        } else if (fault < 12) {
            m_cloud.fail({{"call", "POST .*shelve$"}, {"status", 429}, {"times", 2}});
            ++m_faults["refused order"];
        } else if (fault < 24) {
            m_cloud.fail({{"call", fault % 3 == 0 ? "GET .*/instance$" : "POST .*shelve$"},
                          {"done", true},
                          {"times", 2}});
            ++m_faults["lost answer"];
        } else if (fault < 30) {
            killRunningNode();
        } else if (fault < 33) {
            rebootHead();
        } else if (fault < 36) {
            m_cloud.steer("faults", QJsonArray());
            must({"rotate", "c", "--what", QStringList{"admin-key", "host-keys", "munge"}[fault % 3],
                  "--yes"});
            ++m_faults["renewal"];
        }
    }

    // The output of each job up to that round that did not finish.
    static QString unfinishedJobs(int lastRound)
    {
        return asRoot("c", QString(R"(for round in $(seq %1 | grep -vxFf <(ls /home/done)); do
  echo "Round $round:"
  cat "/home/done/$round.out"
done 2>&1 || true)")
                               .arg(lastRound));
    }

    double secondsBilled() const
    {
        double seconds = 0;
        for (const QJsonValue resource : m_cloud.steer("resources")) {
            const bool isNode =
                resource["kind"] == "instance" && !resource["name"].toString().endsWith("-head");
            seconds += isNode ? resource["seconds_billed"].toDouble() : 0;
        }
        return seconds;
    }

private Q_SLOTS:
    void everyJobFinishesAndEveryHourIsCounted()
    {
        m_cloud.addAccount("prod");
        must(m_cloud.create({"compute_node_count=3", "compute_always_on=0", "idle_minutes=0.1",
                             R"(node_groups={b={count=3,always_on=0,flavor="t0-2"}})",
                             R"(partitions={main={groups=["compute","b"]}})"}));
        // A requeued job waits for that long, which is two minutes by default.
        asRoot("c", "echo AuthInfo=cred_expire=30 >>/etc/slurm/slurm.conf; setsid service slurmctld restart; "
                    "install -d "
                    "-m 1777 /home/done");

        for (int round = 1; round <= rounds; ++round) {
            const QString size = QStringList{"-n1", "-n1", "-n2", "-N2"}[m_random.bounded(4)];
            submitJob("c", QString("%1 -J r%2 -o /home/done/%2.out").arg(size).arg(round),
                      QString("srun sleep %1 && touch /home/done/%2").arg(m_random.bounded(5)).arg(round));
            causeFault();
            // So that the nodes go off, and must be started again.
            if (round % 16 == 0) {
                waitUntil(
                    "the queue is empty", [] { return jobsInQueue() == 0; }, 1200);
                const QString unfinished = unfinishedJobs(round);
                QVERIFY2(unfinished.isEmpty(), qPrintable(unfinished));
                waitUntil(
                    "a node is off", [] { return powerOfNodes("c").count("off") >= 3; }, 300);
            }
        }
        waitUntil(
            "the last job has ended", [] { return jobsInQueue() == 0; }, 1200);
        const QString unfinished = unfinishedJobs(rounds);
        QVERIFY2(unfinished.isEmpty(), qPrintable(unfinished));
        QVERIFY(eventually([this] { return m_cloud.bill().count("instance") == 1; }, 900));

        // The run may have crossed the end of a month.
        const double counted = asRoot("c", R"(hpc-power settle; python3 -c 'import json, sys
print(sum(sum(month["seconds_on"].values()) for month in json.load(sys.stdin)["months"].values()))
' </var/lib/hpc-system/power/state.json)")
                                   .toDouble();
        const QString starts = asRoot("c", "grep -c 'Switching .* on' /var/log/hpc-power.log");
        qInfo() << m_faults << starts << "orders to start;" << counted << "s counted," << secondsBilled()
                << "s billed";
        QCOMPARE(m_faults.size(), 6);
        QVERIFY(std::abs(counted / secondsBilled() - 1) < 0.02);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }
};

SUITE(OvhRoundsTest, "ovh_rounds")

} // namespace hpcdeck

#include "ovh_rounds_test.moc"
