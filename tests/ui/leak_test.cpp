#include "services/core/files.h"
#include "services/deploy/operation.h"
#include "services/vault/embedded.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"
#include "ui/desktop/session/clipboard.h"
#include "window_driver.h"

#include <QClipboard>
#include <QDirIterator>
#include <QGuiApplication>
#include <QMimeData>
#include <QTableView>

namespace hpcdeck {

class LeakTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QSet<QByteArray> m_secrets;
    QMap<QString, QByteArray> m_seen;

    void note(const QByteArray& secret)
    {
        QVERIFY(secret.size() >= 20);
        m_secrets << secret;
        // Inside a longer text, its base64 depends on where it starts.
        for (int shift = 0; shift < 3; ++shift) {
            m_secrets << secret.mid(shift, (secret.size() - shift) / 3 * 3).toBase64();
        }
    }

    void noteSecrets()
    {
        const Cluster cluster = m_box.cluster("c");
        note(m_box.password("c").toUtf8());
        note(m_box.secret("c", deploy::passphraseRef(cluster.deployment), "passphrase").toUtf8());
        // The fifth line is where the private half of such a key is.
        note(m_box.secret("c", cluster.adminRef, "ssh_private_key").section('\n', 4, 4).left(60).toUtf8());
        note(asRoot("c", "sed -n 5p /etc/ssh/ssh_host_ed25519_key").left(60).toUtf8());
        note(asRoot("c", "base64 -w0 /etc/munge/munge.key").left(48).toUtf8());
        note(asRoot("c", "getent shadow simpl_user | cut -d: -f2").right(31).toUtf8());
        for (const QByteArray& key : readFile(vault::embedded::keyFile()).split(' ')) {
            note(key);
        }
    }

    // Everything but the two exceptions of docs/security.md: the nodes' disks, and the embedded Vault's key
    // file.
    void readFiles(const QString& folder = {})
    {
        for (QDirIterator it(m_box.path(folder), QDir::Files | QDir::Hidden | QDir::NoSymLinks,
                             QDirIterator::Subdirectories);
             it.hasNext();) {
            const QString path = it.next();
            static const QRegularExpression disk("/state/nodes/[^/]+/(home|nodes/[^/]+/(disk|work|seed))/");
            if (QFile file(path);
                !path.contains(disk) && path != vault::embedded::keyFile() && file.open(QFile::ReadOnly)) {
                m_seen[path] += file.readAll();
            }
        }
    }

    // Runs a command with its log on, and meanwhile keeps reading every process's arguments, the temporary
    // files and, now and then, every file.
    void watch(const QStringList& arguments, int exitCode = 0)
    {
        Server command(hpcdeckCommand(QStringList("--verbose") + arguments), m_box.path("output"));
        QSet<QByteArray> lines;
        for (int round = 0; !command.exitCode(); ++round, QThread::msleep(5)) {
            for (const QString& pid : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
                QFile line("/proc/" + pid + "/cmdline");
                if (line.open(QFile::ReadOnly)) {
                    lines << line.readAll();
                }
            }
            readFiles(round % 60 == 0 ? "" : "tmp");
        }
        m_seen["arguments"] += lines.values().join('\n');
        readFiles();
        QVERIFY2(command.exitCode() == exitCode, readFile(m_box.path("output")));
    }

    QStringList leaks() const
    {
        QStringList places;
        for (auto it = m_seen.begin(); it != m_seen.end(); ++it) {
            if (std::any_of(m_secrets.begin(), m_secrets.end(),
                            [&](const QByteArray& secret) { return it.value().contains(secret); })) {
                places << it.key();
            }
        }
        return places;
    }

private Q_SLOTS:
    void aWholeLifeLeaksNothing()
    {
        qputenv("TMPDIR", QFile::encodeName(makePrivateFolder(m_box.path("tmp"))));
        qputenv("TF_LOG", "trace");
        qputenv("TF_LOG_PATH", QFile::encodeName(m_box.path("trace.log")));
        qputenv("QT_LOGGING_RULES", "*.debug=true");
        watch({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
               "compute_node_count=1", "--yes"});
        noteSecrets();
        const Cluster cluster = m_box.cluster("c");
        for (const QStringList& arguments : QList<QStringList>{{"vault", "ls", "-rl", "secret"},
                                                               {"vault", "show", cluster.adminRef},
                                                               {"vault", "check", "--logins"},
                                                               {"show", "c"},
                                                               {"handover", "c"},
                                                               {"health", "c", "--check-nodes"},
                                                               {"tofu", "c", "--", "show"},
                                                               {"ssh", "c", "--", "true"},
                                                               {"rotate", "c", "--yes"}}) {
            watch(arguments);
        }
        noteSecrets();

        for (const QStringList& arguments : QList<QStringList>{{"rotate", "c", "--what", "all", "--yes"},
                                                               {"user", "add", "c", "bob", "--yes"},
                                                               {"user", "list", "c"},
                                                               {"handover", "c", "--user", "bob"},
                                                               {"audit", "c"},
                                                               {"watch", "--once"}}) {
            watch(arguments);
        }
        noteSecrets();
        note(m_box.secret("c", cluster.entryOf("bob"), "password").toUtf8());
        note(asRoot("c", "getent shadow bob | cut -d: -f2").right(31).toUtf8());
        note(asRoot("c", "sed -n 5p /etc/ssh/ssh_host_ed25519_key", "simpl-compute-1").left(60).toUtf8());
        const QByteArray passphrase = "a passphrase for the backup";
        note(passphrase);
        qputenv("HPCDECK_BACKUP_PASSPHRASE", passphrase);
        watch({"backup", m_box.path("backup")});
        qunsetenv("HPCDECK_BACKUP_PASSPHRASE");

        // An apply that fails in the very step that carries the password.
        asRoot("c", "printf '#!/bin/sh\\nexit 1' | install /dev/stdin /usr/local/sbin/chpasswd");
        watch({"rotate", "c", "--yes"}, 1);
        asRoot("c", "rm /usr/local/sbin/chpasswd");
        watch({"recover", "c", "--yes"});
        noteSecrets();

        Terminal console(QStringList{"tui", "--verbose"});
        for (const auto& [keys, expected] : QList<std::pair<QByteArray, QString>>{
                 {"", "Nothing is wrong"},
                 {":map\r", "simpl-compute-1: idle"},
                 {"2", "PARTITIONS"},
                 {"\r", "All fields"},
                 {"L", "slurmd version"},
                 {"5", "ssh_private_key"},
                 {"R", "Renew? [y/n]"},
                 {"y", "Renewed to version"},
                 {"\r7", "rotate"},
                 {":outputs\r", "credentials_ref"},
                 {":change\r", "Compute nodes"},
                 {":vault " + cluster.adminRef.section('/', 0, -2).toUtf8() + '\r', "/admin"},
                 {"\r", "ssh_private_key, ssh_public_key"}}) {
            console.press(keys, expected);
        }
        console.type("q");
        QCOMPARE(console.exitCode(), 0);
        const QFileInfo log = QDir(m_box.path("home/state/logs")).entryInfoList(QDir::Files).value(0);
        VERIFY_HAS(readText(log.filePath()), "hpcdeck.vault");
        QVERIFY(!log.permission(QFile::ReadGroup) && !log.permission(QFile::ReadOther));
        VERIFY_HAS(console.output(), "The log is in " + log.filePath());
        QVERIFY(!console.output().contains("hpcdeck.vault"));
        // A secret would be broken over lines, and styled.
        m_seen["terminal"] =
            QString(console.output()).remove(QRegularExpression(R"(\x1b\[[\d;?]*\w|\s)")).toUtf8();
        noteSecrets();

        WindowDriver driver(m_box.services());
        driver.awaitText("verdict", "Nothing is wrong");
        for (const char* tab : {"Nodes", "Partitions", "Jobs", "Activity", "Settings", "Credentials"}) {
            driver.openView(tab);
        }
        driver.awaitText("Admin facts", "ssh_private_key");
        driver.click("Copy password…");
        driver.click("Accept");
        driver.awaitText("task title", "on the clipboard");
        QVERIFY(QGuiApplication::clipboard()->text() == m_box.password("c"));
        QCOMPARE(QGuiApplication::clipboard()->mimeData()->data("x-kde-passwordManagerHint"), "secret");
        QCOMPARE(each(json({"log", "c"}), "operation").first(), "handover");
        driver.go(":vault");
        QVERIFY(eventually([&] { return driver.allText().contains("local/"); }));
        driver.type("vault search", "simpl_user");
        driver.awaitRows("found", cluster.credentialsRef);
        driver.find<QTableView>("found table")->selectRow(0);
        driver.awaitText("entry details", "host, password, port, username");
        m_seen["window"] = driver.allText().toUtf8();
        driver.click("Open its cluster");
        driver.find<QWidget>("cluster c");

        watch({"destroy", "c", "--yes"});
        watch({"log"});
        VERIFY_HAS(m_seen["arguments"], "terraform-provider-vault");
        for (const char* category : {"hpcdeck.process", "hpcdeck.ssh", "hpcdeck.vault", "hpcdeck.store"}) {
            QVERIFY2(m_seen[m_box.path("output")].contains(category), category);
        }
        QCOMPARE(leaks(), QStringList());
    }

    void aPlantedLeakIsFound()
    {
        const QByteArray secret = readFile(vault::embedded::keyFile()).split(' ').last();
        const QString file = m_box.write("tmp/planted", ("x: " + secret + '\n').toBase64());
        const Server careless({"sh", {"-c", "sleep 60; :", secret}}, QMap<int, int>());
        watch({"doctor"});
        QCOMPARE(leaks(), QStringList({file, "arguments"}));
    }

    void theClipboardClearsItselfButNotWhatCameLater()
    {
        desktop::copySecret(Secret(QString("first")), std::chrono::milliseconds(50));
        QCOMPARE(QGuiApplication::clipboard()->text(), "first");
        QVERIFY(eventually([] { return QGuiApplication::clipboard()->text().isEmpty(); }));
        desktop::copySecret(Secret(QString("second")), std::chrono::milliseconds(50));
        QGuiApplication::clipboard()->setText("mine");
        QTest::qWait(200);
        QCOMPARE(QGuiApplication::clipboard()->text(), "mine");
    }
};

SUITE(LeakTest, "leak")

} // namespace hpcdeck

#include "leak_test.moc"
