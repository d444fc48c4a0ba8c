#include "services/cluster/status.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/store/settings.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

class StoreTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    Services& services() { return m_box.value().services(); }

    // Overwrites the start of the page that holds this text.
    void damagePageWith(const QByteArray& text)
    {
        const QString file = paths::data() + "/hpcdeck.db";
        const int pageSize = services().database.query("PRAGMA page_size").first().first().toInt();
        QByteArray bytes = readFile(file);
        // A page that was split may keep a stale copy.
        for (qsizetype at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) {
            if (char& kind = bytes[at / pageSize * pageSize]; kind == tableLeaf) {
                kind = '\xff';
            }
        }
        writeFile(file, bytes);
    }
    static constexpr char tableLeaf = 13;

    static void verifyDoctorFindsDamage()
    {
        Command doctor = hpcdeckCommand({"doctor", "--json"});
        // It need not start a Vault for this.
        doctor.environment.insert("VAULT_ADDR", "no address");
        VERIFY_HAS(must(doctor, 1), "hpcdeck.db is damaged");
    }

private Q_SLOTS:
    void init()
    {
        m_box.reset();
        m_box.emplace();
    }

    // Format 1, as it was released. This text never changes.
    void opensFormatOne()
    {
        const store::Database database(paths::data() + "/hpcdeck.db");
        database.query(
            "INSERT INTO clusters VALUES ('a', ?)",
            {R"({"name":"a","provider":"ovh","created":"2026-03-01T10:00:00Z",)"
             R"("deployment":{"id":"d","marker":"3","compute_nodes":["n1"],"encrypted":true},)"
             R"("access":{"host":"h","port":22},"preferences":{"actions":"sudo","max_age_days":30},)"
             R"("unfinished":{"operation":"rotate"},)"
             R"("vault":{"address":"https://v"},"credentials_ref":"secret/x",)"
             R"("renewed":"2026-03-01T10:00:00Z"})"});
        const Cluster cluster = services().store.cluster("a");
        QCOMPARE(cluster.deployment.spec.computeNodes(), QStringList("n1"));
        QCOMPARE(cluster.vault.address, "https://v");
        QCOMPARE(cluster.renewalDue(), QDateTime({2026, 3, 31}, {10, 0}, Qt::UTC));
        QCOMPARE(cluster.preferences.timeoutSeconds, 30);
        QCOMPARE(cluster::statusOf(cluster), cluster::Status::Interrupted);
    }

    void leavesANewerOrDamagedStoreAlone()
    {
        const QString file = m_box.value().path("newer.db");
        store::Database(file).query("PRAGMA user_version = 99");
        QFile::copy(file, file + '2');
        VERIFY_HAS(errorOf([&] { store::Store(store::Database(file + '2')).clusters(); }).text(),
                   "newer hpcdeck");
        const QString junk = m_box.value().write("junk.db", QByteArray(5000, 'x'));
        VERIFY_HAS(errorOf([&] { store::Store(store::Database(junk)).clusters(); }).text(),
                   "has not been replaced");
        QCOMPARE(readFile(junk), QByteArray(5000, 'x'));
    }

    void aDamagedPageIsNeverAShorterList_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("clusters") << "list" << QByteArray("\"name\":\"c50\"");
        QTest::newRow("journal") << "log" << QByteArray("entry 50 ");
    }
    void aDamagedPageIsNeverAShorterList()
    {
        QFETCH(QString, command);
        QFETCH(QByteArray, text);
        services().database.query("PRAGMA synchronous = OFF");
        for (int number = 0; number < 100; ++number) {
            const QString name = 'c' + QString::number(number);
            const QString detail = QString("entry %1 ").arg(number).leftJustified(300);
            services().store.add({name});
            services().journal.act({.cluster = name, .operation = "x", .detail = detail}, [] {});
        }
        QCOMPARE(json({command}).toArray().size(), 100);
        damagePageWith(text);
        VERIFY_HAS(must(QStringList(command), 1), "is damaged");
        verifyDoctorFindsDamage();
    }

    void aRecordThatIsNoJsonIsNamed_data()
    {
        QTest::addColumn<QString>("damage");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("named");
        QTest::newRow("cluster") << "clusters SET record"
                                 << "list"
                                 << "the cluster a";
        QTest::newRow("setting") << "settings SET value"
                                 << "set"
                                 << "the setting theme";
        QTest::newRow("entry") << "journal SET inputs"
                               << "log"
                               << "journal entry 1";
    }
    void aRecordThatIsNoJsonIsNamed()
    {
        QFETCH(QString, damage);
        QFETCH(QString, command);
        QFETCH(QString, named);
        services().store.add({"a"});
        store::changeSetting(services(), {}, "theme", "dark");
        services().database.query("UPDATE " + damage + " = '{'");
        VERIFY_HAS(must(QStringList(command), 1), named + " is not valid JSON");
        verifyDoctorFindsDamage();
    }

    void anActionRunsForAsLongAsItsOwnerWorks()
    {
        const auto results = [] { return each(json({"log"}), "result"); };
        services().journal.act({.cluster = "a", .operation = "ssh"}, [&] {
            services().database.query("UPDATE journal SET started = 0");
            QCOMPARE(results(), QStringList("running"));
            // This leaves the entry open, as a crash would.
            const auto crash = [] { throw std::bad_alloc(); };
            QVERIFY_THROWS_EXCEPTION(std::bad_alloc,
                                     services().journal.act({.cluster = "a", .operation = "x"}, crash));
            QCOMPARE(results(), QStringList({"interrupted", "running"}));
        });
        QCOMPARE(results(), QStringList({"interrupted", "done"}));
    }

    void settingsChangesAreJournalled()
    {
        services().store.add({"a"});
        must({"set", "--cluster", "a", "actions", "off"});
        must({"set", "--cluster", "a", "actions", "off"});
        must({"set", "--cluster", "a", "actions", "maybe"}, 2);
        must({"set", "backend.sse_customer_key", "hunter2"});
        must({"set", "theme", "dark"});
        must({"set", "theme", ""});
        QCOMPARE(each(json({"log"}), "detail"), QStringList({"theme to its default", "theme = dark",
                                                             "backend.sse_customer_key", "actions = off"}));
        QCOMPARE(each(json({"log", "a"}), "operation"), QStringList("set"));
    }

    void verboseGoesBeforeOrAfterTheCommand()
    {
        QCOMPARE(cli({"list", "--json"}).err, "");
        for (const QStringList& words :
             {QStringList{"--verbose", "list", "--json"}, {"list", "--json", "--verbose"}}) {
            const Output output = cli(words);
            QCOMPARE(output.out.trimmed(), must({"list", "--json"}).trimmed());
            VERIFY_HAS(output.err, "hpcdeck.store: \"SELECT");
        }
        VERIFY_HAS(must({"--verbose", "ssh", "nobody", "--", "ls", "-l"}, 2), "no cluster named");
    }

    void refusesBadAndTakenNames()
    {
        services().store.add({"taken"});
        for (const char* name : {"", "../x", "a b", "-x", "a\n", "taken"}) {
            QCOMPARE(errorOf([&] { services().store.add({name}); }).field(), "name");
        }
    }

    void aTransactionInsideAnotherIsUndoneWithIt()
    {
        const auto addAndFail = [&] {
            services().store.add({"lab"});
            QVERIFY(services().store.find("lab"));
            throw Error("The work failed.", {}, {});
        };
        QCOMPARE(errorOf([&] { services().database.transaction(addAndFail); }).summary(), "The work failed.");
        QVERIFY(!services().store.find("lab"));
    }

    void aSecondOperationIsRefusedNamingTheFirst()
    {
        services().store.add({"a"});
        services().journal.operate({.cluster = "a", .operation = "rotate"}, [&](const Lock&) {
            QCOMPARE(cluster::statusOf(services().store.cluster("a")), cluster::Status::Busy);
            QCOMPARE(services().journal.entries("a").first().result, "running");
            VERIFY_HAS(errorOf([&] { services().journal.lock("a"); }).text(), "Its rotate by");
        });
        errorOf([&] {
            services().journal.act({.cluster = "a", .operation = "x"},
                                   [] { throw Error("No.", "Because.", "Do."); });
        });
        QCOMPARE(services().journal.entries("a").first().message, "No. Because.");
        QCOMPARE(services().journal.entries("a").last().result, "done");
    }

    void historyKeepsChangesAndStaysBounded()
    {
        services().store.add({"a"});
        const store::History& history = services().history;
        history.record("a", *snapshotOf(nodeText("n1")));
        history.record("a", *snapshotOf(nodeText("n1", {"State=DOWN", "Reason=fan"})));
        QCOMPARE(history.changes("a", "n1").size(), 1);
        QCOMPARE(history.changes("a", "n1").first().reason, "fan");

        slurm::Snapshot many = *snapshotOf(manyNodesText(20'000));
        for (int round = 0; round < 5; ++round) {
            std::for_each(many.nodes.begin(), many.nodes.end(),
                          [round](slurm::Node& node) { node.state = round % 2 == 0 ? "A" : "B"; });
            many.usage.time = many.usage.time.addDays(4);
            history.record("a", many);
        }
        QCOMPARE(history.usage("a", QDateTime::currentDateTimeUtc().addYears(-1)).size(), 2);
        QCOMPARE(store::Database(paths::data() + "/hpcdeck.db")
                     .query("SELECT count(*) FROM node_changes")
                     .first()
                     .first()
                     .toInt(),
                 store::History::mostNodeChanges);
    }

    void settingsAreCheckedAndHoldNoSecret()
    {
        const store::Store& store = services().store;
        store.add({"a"});
        store::changeSetting(services(), "a", "max_age_days", "30");
        QCOMPARE(store.cluster("a").preferences.maxAgeDays, 30);
        VERIFY_HAS(errorOf([&] { store::changeSetting(services(), "a", "actions", "maybe"); }).text(),
                   "direct, sudo, off");
        VERIFY_HAS(errorOf([&] {
                       store::changeSetting(services(), {}, "backend.conn_str", "postgres://u:pw@h/db");
                   }).text(),
                   "PGPASSWORD");
        QVERIFY(!errorOf([&] { store::changeSetting(services(), {}, "vault.secret_file", "hvs.token"); })
                     .text()
                     .contains("hvs."));
    }
};

SUITE(StoreTest, "store")

} // namespace hpcdeck

#include "store_test.moc"
