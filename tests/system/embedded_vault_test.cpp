#include "services/core/files.h"
#include "services/vault/embedded.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QJsonDocument>
#include <QScopeGuard>

#include <csignal>

namespace hpcdeck {

// Each test leaves the one Vault as it found it.
class EmbeddedVaultTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QByteArray m_keys;

    QString inHome(const QString& name) const { return m_box.path("home/" + name); }
    int serverPid() const { return readJsonObject(inHome("data/vault/owner.json"))["pid"].toInt(); }

    static void put(const QString& name)
    {
        vault::SecretValues values;
        values["value"] = Secret(QString(name));
        vault::Vault(vault::VaultSettings()).write("secret/" + name, values);
    }
    static bool holds(const QString& name)
    {
        auto values = vault::Vault(vault::VaultSettings()).read("secret/" + name);
        return values && (*values)["value"] == Secret(QString(name));
    }

    void verifyItSurvivesAMove(const QString& name)
    {
        QVERIFY(QDir().rename(m_box.path("home"), m_box.path("moved")));
        qputenv("HPCDECK_HOME", QFile::encodeName(m_box.path("moved")));
        const auto moveBack = qScopeGuard([&] {
            vault::embedded::stop();
            QDir().rename(m_box.path("moved"), m_box.path("home"));
            qputenv("HPCDECK_HOME", QFile::encodeName(m_box.path("home")));
        });
        QVERIFY(holds("kept"));
        put(name);
        QVERIFY(vault::embedded::stop());
        QVERIFY(holds(name));
        QVERIFY(!QFile::exists(m_box.path("home")));
    }

private Q_SLOTS:
    void initTestCase()
    {
        // What a first start leaves that was cut short before its keys were saved.
        m_box.write("home/data/vault/first-start", "");
        m_box.write("home/data/vault/storage/core/_keyring", "{}");
        put("kept");
        m_keys = readFile(vault::embedded::keyFile());
    }

    void cleanup()
    {
        QVERIFY(readFile(vault::embedded::keyFile()) == m_keys);
        QVERIFY(holds("kept"));
    }

    void whatIsMissingIsNeverMadeAnew_data()
    {
        QTest::addColumn<QStringList>("missing");
        QTest::addColumn<QString>("said");
        QTest::newRow("storage") << QStringList("vault/storage") << "storage is missing";
        QTest::newRow("keyring") << QStringList("vault/storage/core") << "storage is missing";
        QTest::newRow("folder") << QStringList("vault") << "storage is missing";
        QTest::newRow("keys") << QStringList("vault/keys") << "cannot be unsealed";
        QTest::newRow("all but the storage")
            << QStringList{"vault/keys", "vault/ready", "vault.made"} << "cannot be unsealed";
    }
    void whatIsMissingIsNeverMadeAnew()
    {
        QFETCH(QStringList, missing);
        QFETCH(QString, said);
        // One that runs would write to its storage meanwhile.
        vault::embedded::stop();
        const auto session = [&](const QString& name) { return m_box.path(QFileInfo(name).fileName()); };
        for (const QString& name : missing) {
            QVERIFY(QDir().rename(inHome("data/" + name), session(name)));
        }
        VERIFY_HAS(must({"vault", "ls", "secret"}, 1), said);
        VERIFY_HAS(must(QStringList("doctor"), 1), said);
        for (const QString& name : missing) {
            QVERIFY(QDir().rename(session(name), inHome("data/" + name)));
        }
    }

    void itFollowsAMovedHome() { verifyItSurvivesAMove("after-a-move"); }

    void aHungOneIsNamedAndGetsNoTwin()
    {
        QVERIFY(holds("kept"));
        const int pid = serverPid();
        QVERIFY(pid > 0 && kill(pid, SIGSTOP) == 0);
        QVERIFY(QDir(inHome("state")).removeRecursively());

        const QString said = must({"vault", "ls"}, 1);
        VERIFY_HAS(said, "The embedded Vault does not answer.");
        VERIFY_HAS(said, "hpcdeck vault stop");
        QVERIFY(!said.contains("VAULT_ADDR"));
        QCOMPARE(processesIn(inHome("data/vault")), QList{pid});
        must({"vault", "stop"});
        QCOMPARE(processesIn(inHome("data/vault")), QList<int>());
    }

    void oneOnAnotherHostIsLeftAlone()
    {
        QVERIFY(holds("kept"));
        const QString file = inHome("data/vault/owner.json");
        const auto restore = qScopeGuard([&, ours = readFile(file)] { writeFile(file, ours); });
        QJsonObject owner = readJsonObject(file);
        owner["host"] = "login2";
        owner["boot"] = "another";
        writeFile(file, QJsonDocument(owner).toJson());
        VERIFY_HAS(must({"vault", "ls"}, 1), "runs on login2");
        VERIFY_HAS(must({"vault", "stop"}, 1), "runs on login2");
    }
};

SUITE(EmbeddedVaultTest, "embedded_vault")

} // namespace hpcdeck

#include "embedded_vault_test.moc"
