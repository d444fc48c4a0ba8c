#include "services/core/files.h"
#include "tests/support/ovh_stand_in.h"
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

    void expire()
    {
        m_box.value().services().store.update(
            "c", [](Cluster& cluster) { cluster.preferences.expires = "2020-01-01T00:00:00Z"; });
    }

    // All that the watch says.
    static QString lookOnce()
    {
        const Output output = cli({"watch", "--once"});
        return output.out + output.err;
    }

private Q_SLOTS:
    void init() { m_cloud.emplace(m_box.emplace(), "light").addAccount("prod"); }

    void cleanup()
    {
        m_cloud.reset();
        m_box.reset();
    }

    void anOrderWhoseAnswerIsLostIsDestroyedWithoutARecovery_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<QString>("type");
        const QJsonObject orders =
            readJsonObject(fixture("../support/clouds/ovh/stand-in.json")).value("orders").toObject();
        for (const QString& type : orders.keys()) {
            QTest::newRow(qPrintable(type)) << orders[type].toString() << type;
        }
    }

    void anOrderWhoseAnswerIsLostIsDestroyedWithoutARecovery()
    {
        QFETCH(QString, call);
        QFETCH(QString, type);
        cloud().fail({{"call", call}, {"done", true}});
        VERIFY_HAS(must(cloud().create(), 1), "about 0.135 EUR an hour, or 98.55 EUR a month");
        QCOMPARE(statusName("c"), "failed");
        const QJsonValue leftovers = json({"cloud", "leftovers", "prod"}, 3);
        QCOMPARE(each(leftovers, "type"), QStringList(type));
        QCOMPARE(each(leftovers, "cluster"), QStringList("c"));
        requireDestroyLeavesNothing(cloud());
    }

    void whatIsDeletedInTheConsoleBlocksNothing()
    {
        must(cloud().create());
        const QString node = cloud().idOf("instance", "-compute-1");
        deleteInConsole("instance", "-head");
        deleteInConsole("ssh_key");
        QCOMPARE(each(json({"drift", "c"}, 3), "message").count("It was deleted in the cloud"), 2);

        must({"recover", "c", "--yes"});
        QCOMPARE(cloud().idOf("instance", "-compute-1"), node);
        QCOMPARE(asConsumer("c", "srun hostname"), "simpl-compute-1");
        deleteInConsole("instance", "-compute-1");
        requireDestroyLeavesNothing(cloud());
    }

    void onlyADestroyRemovesTheVolume()
    {
        must(cloud().create());
        const QString volume = cloud().idOf("volume");
        VERIFY_HAS(must({"change", "c", "--var", "region=SBG5", "--yes", "--consent", "replace-head"}, 2),
                   "cannot move");
        must({"tofu", "c", "--", "state", "rm", "module.hpc.ovh_cloud_storage_block_volume.home[0]"});
        VERIFY_HAS(each(json({"drift", "c"}, 3), "advice").join(' '), "takes it back into the state");
        must({"recover", "c", "--yes"});
        QCOMPARE(cloud().idOf("volume"), volume);
        QCOMPARE(json({"drift", "c"}), QJsonArray());

        // The mark is made, and its answer is lost.
        cloud().fail({{"call", "PUT .*/volume/"}, {"done", true}, {"status", 400}});
        must({"destroy", "c", "--keep-home", "--yes", "--consent", "destroy-cloud"}, 1);
        must({"recover", "c", "--yes", "--consent", "destroy-cloud"});
        QCOMPARE(cloud().bill(), QStringList("volume"));
        QCOMPARE(json({"home", "list"})[0]["per_month"], 7.3);
        must({"home", "delete", "c", "--yes", "--consent", "destroy-cloud"});
        QCOMPARE(cloud().resources(), QStringList());
    }

    void aVolumeThatWasDeletedIsNotQuietlyMadeAgain()
    {
        must(cloud().create());
        deleteInConsole("instance", "-head");
        deleteInConsole("volume");
        VERIFY_HAS(must({"recover", "c", "--yes"}, 2), "Its volume with /home cannot be found");
        requireDestroyLeavesNothing(cloud());
    }

    void anExpiryStopsWhatItCanAndIsTriedAgain()
    {
        must(cloud().create());
        const QString node = cloud().idOf("instance", "-compute-1");
        cloud().steer("status", QJsonObject{{"id", node}, {"status", "ERROR"}});
        expire();
        VERIFY_HAS(lookOnce(), "-compute-1 has the status ERROR");
        QCOMPARE(cloud().bill(), QStringList({"floating_ip", "gateway", "instance", "volume"}));
        QCOMPARE(json({"cost", "c"})[0]["per_hour"], 0.135);

        cloud().steer("status", QJsonObject{{"id", node}, {"status", "ACTIVE"}});
        VERIFY_HAS(lookOnce(), "has expired, and is stopped");
        QCOMPARE(cloud().bill(), QStringList({"floating_ip", "gateway", "volume"}));
        requireDestroyLeavesNothing(cloud());
    }

    void localDisksAreWipedOnlyOnConsent()
    {
        Command create = cloud().create();
        create.arguments << "--var"
                         << "compute_flavor=t1-180";
        must(create);
        VERIFY_HAS(must({"stop", "c", "--yes"}, 2), "--consent wipe-disks");
        expire();
        VERIFY_HAS(lookOnce(), "Stopping it at its expiry has failed");
        QVERIFY(!cloud().wasCalled("/shelve$"));
        must({"stop", "c", "--yes", "--consent", "wipe-disks"});
        QCOMPARE(cloud().bill(), QStringList({"floating_ip", "gateway", "volume"}));
        requireDestroyLeavesNothing(cloud());
    }

    void aStopOrStartThatFailsIsFinishedByRecover()
    {
        must(cloud().create());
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
        QCOMPARE(cloud().bill(), QStringList({"floating_ip", "gateway", "volume"}));
        QCOMPARE(json({"cost", "c"})[0]["per_hour"], 0.015);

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
