#include "interruption.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhFaultsTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::optional<OvhStandIn> m_cloud;

    OvhStandIn& cloud() { return m_cloud.value(); }

    void deleteInConsole(const QString& kind, const QString& nameEnd = {})
    {
        cloud().steer("remove", QJsonObject{{"id", cloud().idOf(kind, nameEnd)}});
    }

private Q_SLOTS:
    void init() { m_cloud.emplace(m_box.emplace(), "light").addAccount("prod"); }

    void cleanup()
    {
        m_cloud.reset();
        m_box.reset();
    }

    void anOrderWhoseAnswerIsLostIsDestroyedWithoutARecovery_data() { addOrderRows(); }

    void anOrderWhoseAnswerIsLostIsDestroyedWithoutARecovery()
    {
        QFETCH(QString, call);
        QFETCH(QString, type);
        cloud().fail({{"call", call}, {"done", true}});
        VERIFY_HAS(must(createOnOvh(), 1), "about 0.105 EUR an hour, or 76.65 EUR a month");
        QCOMPARE(statusName("c"), "failed");
        const QJsonValue leftovers = json({"cloud", "leftovers", "prod"}, 3);
        QCOMPARE(each(leftovers, "type"), QStringList(type));
        QCOMPARE(each(leftovers, "cluster"), QStringList("c"));
        requireDestroyLeavesNothing(cloud());
    }

    void whatIsDeletedInTheConsoleBlocksNothing()
    {
        must(createOnOvh());
        const QString node = cloud().idOf("instance", "-compute-1");
        deleteInConsole("instance", "-head");
        deleteInConsole("ssh_key");
        QCOMPARE(each(json({"drift", "c"}, 3), "message").count("It was deleted in the cloud"), 2);

        // A head that is made again takes the compute nodes with it.
        VERIFY_HAS(must({"recover", "c", "--yes"}, 2),
                   "It deletes 1 compute node (simpl-compute-1). It makes the head and 1 compute node");
        must({"recover", "c", "--yes", "--consent", "replace-head"});
        QVERIFY(cloud().idOf("instance", "-compute-1") != node);
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
        deleteInConsole("instance", "-compute-1");
        requireDestroyLeavesNothing(cloud());
    }

    void aStopOrStartThatFailsIsFinishedByRecover()
    {
        must(createOnOvh());
        cloud().fail({{"call", "POST .*/shelve$"}, {"times", 99}});
        VERIFY_HAS(must({"stop", "c", "--yes"}, 1), "OVH's API is failing");
        QCOMPARE(each(json({"health", "c"}, 3), "message"), QStringList("Its stop failed"));
        // The controller is stopped by then.
        must({"start", "c", "--yes"});
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");

        must({"stop", "c", "--yes"}, 1);
        cloud().steer("faults", QJsonArray());
        must({"recover", "c", "--yes"});
        QCOMPARE(statusName("c"), "stopped");
        QCOMPARE(cloud().bill(), QStringList({"floating_ip", "gateway"}));
        QCOMPARE(json({"cost", "c"})[0]["per_hour"], 0.005);

        deleteInConsole("instance", "-compute-1");
        VERIFY_HAS(must({"start", "c", "--yes"}, 1), "was deleted while it was stopped");
        must({"recover", "c", "--yes"});
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
        must({"stop", "c", "--yes"});
        requireDestroyLeavesNothing(cloud());
    }
};

SUITE(OvhFaultsTest, "ovh_faults")

} // namespace hpcdeck

#include "ovh_faults_test.moc"
