#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/workflows/settings.h"
#include "services/workflows/status.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

class StoreTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    Services& with() { return m_box.value().services(); }

private Q_SLOTS:
    void init()
    {
        m_box.reset();
        m_box.emplace();
    }

    // Format 1, as it was released. This text never changes.
    void opensFormatOne()
    {
        const Database database(paths::data() + "/hpcdeck.db");
        database.query(
            "INSERT INTO clusters VALUES ('a', ?)",
            {R"({"name":"a","provider":"ovh","created":"2026-03-01T10:00:00Z","deployment":{"id":"d","marker":"3","compute_nodes":["n1"],"encrypted":true},)"
             R"("access":{"host":"h","port":22},"preferences":{"actions":"sudo","max_age_days":30},"unfinished":{"operation":"rotate"},)"
             R"("vault":{"address":"https://v"},"credentials_ref":"secret/x","renewed":"2026-03-01T10:00:00Z"})"});
        const Cluster cluster = with().store.cluster("a");
        QCOMPARE(cluster.deployment.computeNodes, QStringList("n1"));
        QCOMPARE(cluster.vault.address, "https://v");
        QCOMPARE(cluster.renewalDue(), QDateTime({2026, 3, 31}, {10, 0}, Qt::UTC));
        QCOMPARE(cluster.preferences.timeoutSeconds, 30);
        QCOMPARE(statusOf(cluster), Status::Interrupted);
    }

    void leavesANewerOrDamagedStoreAlone()
    {
        const QString file = m_box.value().path("newer.db");
        Database(file).query("PRAGMA user_version = 99");
        QFile::copy(file, file + '2');
        VERIFY_HAS(errorOf([&] { Store(Database(file + '2')).clusters(); }).text(), "newer hpcdeck");
        const QString junk = m_box.value().write("junk.db", QByteArray(5000, 'x'));
        VERIFY_HAS(errorOf([&] { Store(Database(junk)).clusters(); }).text(), "has not been replaced");
        QCOMPARE(readFile(junk), QByteArray(5000, 'x'));
    }

    void refusesBadAndTakenNames()
    {
        with().store.add({"taken"});
        for (const char* name : {"", "../x", "a b", "-x", "a\n", "taken"}) {
            QCOMPARE(errorOf([&] { with().store.add({name}); }).field(), "name");
        }
    }

    void aSecondOperationIsRefusedNamingTheFirst()
    {
        with().store.add({"a"});
        with().journal.operate({.cluster = "a", .operation = "rotate"}, [&](const Lock&) {
            QCOMPARE(statusOf(with().store.cluster("a")), Status::Busy);
            QCOMPARE(with().journal.entries("a").first().result, "running");
            VERIFY_HAS(errorOf([&] { with().journal.lock("a"); }).text(), "Its rotate by");
        });
        errorOf([&] { with().journal.act({.cluster = "a", .operation = "x"}, [] { throw Error("No.", "Because.", "Do."); }); });
        QCOMPARE(with().journal.entries("a").first().message, "No. Because.");
        QCOMPARE(with().journal.entries("a").last().result, "done");
    }

    void historyKeepsChangesAndStaysBounded()
    {
        with().store.add({"a"});
        const History& history = with().history;
        history.record("a", *snapshotOf(nodeText("n1")));
        history.record("a", *snapshotOf(nodeText("n1", {"State=DOWN", "Reason=fan"})));
        QCOMPARE(history.changes("a", "n1").size(), 1);
        QCOMPARE(history.changes("a", "n1").first().reason, "fan");

        Snapshot many = *snapshotOf(manyNodesText(20'000));
        for (int round = 0; round < 5; ++round) {
            std::for_each(many.nodes.begin(), many.nodes.end(), [round](Node& node) { node.state = round % 2 == 0 ? "A" : "B"; });
            many.usage.time = many.usage.time.addDays(4);
            history.record("a", many);
        }
        QCOMPARE(history.usage("a", QDateTime::currentDateTimeUtc().addYears(-1)).size(), 2);
        QCOMPARE(Database(paths::data() + "/hpcdeck.db").query("SELECT count(*) FROM node_changes").first().first().toInt(),
                 History::mostNodeChanges);
    }

    void settingsAreCheckedAndHoldNoSecret()
    {
        const Store& store = with().store;
        store.add({"a"});
        changeSetting(store, "a", "max_age_days", "30");
        QCOMPARE(store.cluster("a").preferences.maxAgeDays, 30);
        VERIFY_HAS(errorOf([&] { changeSetting(store, "a", "actions", "maybe"); }).text(), "direct, sudo, off");
        VERIFY_HAS(errorOf([&] { changeSetting(store, {}, "backend.conn_str", "postgres://u:pw@h/db"); }).text(), "PGPASSWORD");
        QVERIFY(!errorOf([&] { changeSetting(store, {}, "vault.secret_file", "hvs.token"); }).text().contains("hvs."));
    }
};

SUITE(StoreTest, "store")

} // namespace hpcdeck

#include "store_test.moc"
