#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QJsonDocument>

namespace hpcdeck {

class BackupTest : public QObject {
    Q_OBJECT

    static constexpr auto passphrase = "correct hörse \"battery\" $HOME";

    Sandbox m_box;
    QString m_key;
    QStringList m_homes;

    Command inHome(const QString& home, const QStringList& arguments, const QString& secret = passphrase)
    {
        m_homes << home;
        Command command = hpcdeckCommand(arguments);
        command.environment.insert("HPCDECK_HOME", m_box.path(home));
        command.environment.insert("HPCDECK_BACKUP_PASSPHRASE", secret);
        return command;
    }
    QJsonValue jsonIn(const QString& home, const QStringList& arguments, int exitCode = 0)
    {
        return QJsonDocument::fromJson(
                   must(inHome(home, arguments + QStringList("--json")), exitCode).toUtf8())
            .array();
    }
    QString backup(const QString& name = "b") const { return m_box.path("safe/" + name); }
    bool keyOpens(const QString& user) { return m_box.openSsh("c", {.user = user, .keyFile = m_key}).ok(); }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=1", "--yes"});
        m_key = m_box.newKey("key");
        must({"user", "add", "c", "sam", "--key", m_key + ".pub", "--yes"});
        asRoot("c", "touch /run/same-boot", "simpl-compute-1");
        makePrivateFolder(m_box.path("safe"));
    }

    void onlyABackupIsReplacedUnasked()
    {
        const QString notes = m_box.write("safe/notes.txt", "mine");
        VERIFY_HAS(must(inHome("home", {"backup", notes}), 2), "is not a backup");
        QCOMPARE(readFile(notes), "mine");
        must(inHome("home", {"backup", notes, "--once", "--yes"}));
        const QByteArray first = readFile(notes);
        must(inHome("home", {"backup", notes, "--once"}));
        QVERIFY(first != "mine" && readFile(notes) != first);
        QCOMPARE(QDir(m_box.path("safe")).entryList(QDir::Files), QStringList("notes.txt"));
    }

    void aBackupWaitsForWorkAndOpensWithoutHpcdeck()
    {
        Server renewal(hpcdeckCommand({"rotate", "c", "--yes"}), m_box.path("rotate.log"));
        QVERIFY(eventually([] { return statusName("c") == "busy"; }));
        must(inHome("home", {"backup", backup()}));
        QVERIFY(eventually([&] { return renewal.exitCode() == 0; }));

        Command list{
            "bash",
            {"-c", R"(gpg --batch --no-autostart --passphrase-fd 0 --decrypt "$0" | tar -tz)", backup()}};
        list.environment.insert("GNUPGHOME", makePrivateFolder(m_box.path("gnupg")));
        list.input = passphrase;
        const QStringList members = must(list).split('\n');
        for (const char* member :
             {"hpcdeck.db", "vault/keys", "vault/storage/core/", "deployments/c/terraform.tfstate"}) {
            QVERIFY2(members.contains(member), member);
        }
    }

    void aRestoreThatCannotBeWholeChangesNothing()
    {
        const QByteArray whole = readFile(backup());
        QByteArray altered = whole;
        altered[whole.size() - 30] = static_cast<char>(whole[whole.size() - 30] ^ 1);
        VERIFY_HAS(must(inHome("old", {"restore", backup()}, "wrong"), 2), "passphrase does not open");
        for (const QByteArray& damaged : {whole.first(whole.size() / 2), whole.chopped(5), altered}) {
            VERIFY_HAS(must(inHome("old", {"restore", m_box.write("damaged", damaged)}), 2),
                       "cut off or damaged");
        }
        VERIFY_HAS(must(inHome("old", {"restore", m_key + ".pub"}), 2), "is not a backup");
        QCOMPARE(QDir(m_box.path("old")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList("data"));
        QVERIFY(QDir(m_box.path("old/data")).isEmpty());
        VERIFY_HAS(must(inHome("home", {"restore", backup()}), 2), "never overwrites");
    }

    void aBackupThatCannotBeWrittenIsAFindingUntilItIs()
    {
        const QByteArray first = readFile(backup());
        const QByteArray latest = readFile(backup("b.latest"));
        QVERIFY(QDir().rename(m_box.path("safe"), m_box.path("unplugged")));
        const Output added = cli({"user", "add", "c", "ada", "--yes"});
        QVERIFY2(added.ok(), added.err);
        VERIFY_HAS(added.err, "The backup does not include this change");
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("backup-outdated"));

        QVERIFY(QDir().rename(m_box.path("unplugged"), m_box.path("safe")));
        must({"watch", "--once"});
        QCOMPARE(json({"health", "c"}), QJsonArray());
        QVERIFY(readFile(backup()) == first && readFile(backup("b.latest")) != latest);
    }

    void anOlderHomeChangesNothingUntilItHasTakenFromTheHead()
    {
        must({"user", "suspend", "c", "sam", "--yes"});
        must({"change", "c", "--var", "compute_node_count=2", "--yes"});
        must({"rotate", "c", "--what", "password,munge", "--yes"});
        const QString adas = m_box.secret("c", m_box.cluster("c").entryOf("ada"), "password");
        const QByteArray latest = readFile(backup("b.latest"));
        const Output restored = run(inHome("old", {"restore", backup()}));
        QVERIFY2(restored.ok(), restored.err);
        VERIFY_HAS(restored.err, backup("b.latest"));

        QCOMPARE(each(jsonIn("old", {"health", "c"}, 3), "kind"), QStringList("older-than-cluster"));
        QCOMPARE(each(jsonIn("old", {"drift", "c"}, 3), "kind"), QStringList("older-than-cluster"));
        for (const QStringList& change :
             QList<QStringList>{{"user", "add", "c", "zoe", "--yes"},
                                {"user", "resume", "c", "sam", "--yes"},
                                {"rotate", "c", "--yes"},
                                {"change", "c", "--var", "accounting=true", "--yes"},
                                {"upgrade", "c", "--yes"},
                                {"tofu", "c", "--", "apply", "-auto-approve"}}) {
            VERIFY_HAS(must(inHome("old", change), 1), "older than the cluster");
        }

        must(inHome("old", {"recover", "c", "--yes"}));
        must(inHome("old", {"user", "add", "c", "zoe", "--key", m_key + ".pub", "--yes"}));
        QCOMPARE(each(jsonIn("old", {"user", "list", "c"}), "name"), QStringList({"ada", "sam", "zoe"}));
        QVERIFY(keyOpens("zoe") && !keyOpens("sam"));
        QVERIFY(m_box.openSsh("c", {"ada", adas}).ok() && m_box.vaultsPasswordLogsIn("c"));
        QCOMPARE(must(inHome("old", {"ssh", "c", "--", "srun -N2 hostname"})).count("compute"), 2);
        QCOMPARE(jsonIn("old", {"drift", "c"}), QJsonArray());
        QCOMPARE(jsonIn("old", {"vault", "check", "--logins"}), QJsonArray());
        // A restored home writes no backup until it is asked to.
        QCOMPARE(readFile(backup("b.latest")), latest);
    }

    void anOlderHomeStopsItsClusterAndRecoversIt()
    {
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("older-than-cluster"));
        must({"stop", "c", "--yes"});
        must({"recover", "c", "--yes"});
        QCOMPARE(each(json({"user", "list", "c"}), "name"), QStringList({"ada", "sam", "zoe"}));
        QVERIFY(keyOpens("zoe"));
        asRoot("c", "touch /run/same-boot", "simpl-compute-1");
    }

    void onlyTheLatestOpensAClusterWhoseKeyWasRenewed()
    {
        must({"rotate", "c", "--what", "admin-key", "--yes"});
        must({"vault", "stop"});
        must(inHome("locked-out", {"restore", backup()}));
        const QString said = must(inHome("locked-out", {"recover", "c", "--yes"}), 1);
        VERIFY_HAS(said, "cannot log in to c");
        VERIFY_HAS(said, ".latest");

        const QString nodes = m_box.cluster("c").deployment.nodesFolder;
        must(inHome("new", {"list"}));
        must(inHome("new", {"restore", backup("b.latest")}));
        QCOMPARE(jsonIn("new", {"drift", "c"}), QJsonArray());
        must(inHome("new", {"rotate", "c", "--what", "all", "--yes"}));
        QCOMPARE(must(inHome("new", {"ssh", "c", "--", "srun -w simpl-compute-1 ls /run/same-boot"})),
                 "/run/same-boot\n");

        must(inHome("locked-out", {"stop", "c", "--yes"}));
        QCOMPARE(processesIn(nodes), QList<int>());
        must(inHome("locked-out", {"destroy", "c", "--yes"}));
        QVERIFY(!QFile::exists(nodes));
    }

    void aBackupThatIsStoppedIsWrittenNoMore()
    {
        must({"backup", "--stop"});
        const QByteArray latest = readFile(backup("b.latest"));
        must({"set", "theme", "dark"});
        QCOMPARE(readFile(backup("b.latest")), latest);
        QVERIFY(!must({"vault", "ls", "secret/hpcdeck"}).contains("backup"));
    }

    void cleanupTestCase()
    {
        m_homes.removeDuplicates();
        for (const QString& home : QStringList(m_homes)) {
            run(inHome(home, {"vault", "stop"}));
        }
    }
};

SUITE(BackupTest, "backup")

} // namespace hpcdeck

#include "backup_test.moc"
