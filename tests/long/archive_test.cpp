#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"
#include <QDir>
#include <QVersionNumber>

namespace hpcdeck {

class ArchiveTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_folder; // The one that the archive unpacks to.

    QString package(const QString& pattern) const
    {
        return QDir(m_box.path("packages")).entryInfoList({pattern}).value(0).filePath();
    }
    QString unpacked(const QString& path = {}) const
    {
        return m_box.path("ada/opt/" + m_folder + '/' + path);
    }
    Command fromArchive(const QStringList& arguments) const
    {
        return {unpacked("bin/hpcdeck"), arguments, "/"};
    }
    Command inBareRoot(const QStringList& arguments) const
    {
        return {fixture("../support/bare_root.sh"),
                QStringList{m_box.path("ada"), "/opt/read only/" + m_folder + "/bin/hpcdeck"} + arguments};
    }
    static QString shell(const QString& script, const QStringList& arguments)
    {
        return must(Command{"bash", QStringList{"-euc", script} + arguments}).trimmed();
    }

private Q_SLOTS:
    void initTestCase()
    {
        must(Command{fixture("../../scripts/archives"), {m_box.path("packages")}});
        shell(R"(mkdir -p "$1"; tar -xzf "$0" -C "$1")", {package("*x86_64.tar.gz"), m_box.path("ada/opt")});
        const QStringList folders =
            QDir(m_box.path("ada/opt")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
        QCOMPARE(folders.size(), 1);
        m_folder = folders.first();
        shell(R"(tar -xzf "$0" -C "$1")", {package("*gui.tar.gz"), makePrivateFolder(m_box.path("gui"))});
    }

    void itIsSmallAndAsksForNoNewerGlibc()
    {
        QVERIFY(QFileInfo(package("*x86_64.tar.gz")).size() < 40'000'000);
        const QString newest = R"(find "$0" -type f -executable -exec readelf -V {} + 2>/dev/null |
grep -o 'Name: GLIBC_[0-9.]*' | cut -d_ -f2 | sort -uV | tail -n 1)";
        for (const QString& folder : {unpacked(), m_box.path("gui")}) {
            const QVersionNumber version = QVersionNumber::fromString(shell(newest, {folder}));
            QVERIFY2(!version.isNull() && version <= QVersionNumber(2, 28), qPrintable(version.toString()));
        }
        QCOMPARE(shell(R"(grep -rlF "/.cache/hpcdeck/toolchain" "$0" || true)", {m_box.path("gui")}), "");
    }

    // SQLite is in the public domain.
    void eachLibraryHasItsLicence()
    {
        VERIFY_HAS(shell(R"(ls "$0"/qt6-main-*/*)", {unpacked("share/doc/hpcdeck/licences")}), "LGPL-3.0");
        const QString withNoText = R"sh(cd "$0"/*/share/doc/hpcdeck/licences
for package in *; do [ "$(ls "$package")" != SPDX ] || echo "${package%%-*}"; done)sh";
        QCOMPARE(shell(withNoText, {m_box.path("gui")}), "libsqlite");
    }

    void itCreatesAClusterRunsAJobAndRenewsThePassword()
    {
        must(fromArchive({"create", "c", "--provider", "local", "--var", "compute_node_count=1", "--yes"}));
        QCOMPARE(must(fromArchive({"ssh", "c", "--", "srun hostname"})), "simpl-compute-1\n");
        const QString before = m_box.password("c");
        must(fromArchive({"rotate", "c", "--yes"}));
        QVERIFY(m_box.vaultsPasswordLogsIn("c") && !m_box.openSsh("c", before, "true").ok());
    }

    // Its folder is read-only and has a space. There is no locale setting, D-Bus or other library.
    void itWatchesSlurmFromABareRoot()
    {
        const Cluster cluster = m_box.cluster("c");
        m_box.write("ada/key", m_box.secret("c", cluster.adminRef, "ssh_private_key").toUtf8());
        const QString port = QString::number(cluster.access.port);
        m_box.write("ada/.ssh/known_hosts",
                    ("[127.0.0.1]:" + port + ' ' + cluster.access.headKey + '\n').toUtf8());
        for (const QStringList& way : {QStringList("plain"), QStringList{"system", "--openssh"}}) {
            must(inBareRoot(QStringList("attach") + way +
                            QStringList{"simpladmin@127.0.0.1:" + port, "-i", "key"}));
            const Output nodes = run(inBareRoot({"nodes", way.first()}));
            QCOMPARE(nodes.err, "");
            VERIFY_HAS(nodes.out, "simpl-compute-1\tidle");
        }
        Terminal console(inBareRoot({"tui", "plain"}));
        console.press("2", "simpl-compute-1");
        VERIFY_HAS(run(inBareRoot({"create", "x", "--provider", "local", "--yes"})).err, "Error: ");
    }

    void itIgnoresAndLeaksNoLibraryPath()
    {
        const QString wrong = QFileInfo(m_box.write("wrong/libQt6Core.so.6", "no library")).path();
        Command attach = fromArchive({"attach", "spy", "--local", "--slurm-bin", m_box.path("bin")});
        QFile::setPermissions(m_box.write("bin/scontrol", "#!/bin/sh\n"), QFile::ReadOwner | QFile::ExeOwner);
        attach.environment.insert("LD_LIBRARY_PATH", wrong);
        must(attach);
        QVERIFY(!must(fromArchive({"ssh", "spy", "--", "env"})).contains(m_folder));
        must({"detach", "spy", "--yes"});
    }

    void itTrustsTheHostsAuthoritiesAndKnowsItsTimeZones()
    {
        Command report = fromArchive({"report", "c", "--month", "2021-07", "--json"});
        report.environment.insert("TZ", "Europe/Paris");
        VERIFY_HAS(must(report), "2021-06-30T22:00:00Z");

        // Where Red Hat keeps them, in a mount namespace of the test's own.
        const QString script = R"(cd "$0"; mkdir -p etc/pki/tls/certs
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1 \
  -keyout key -out etc/pki/tls/certs/ca-bundle.crt 2>/dev/null)";
        shell(script, {makePrivateFolder(m_box.path("tls"))});
        const int port = freeLoopbackPort();
        const Server site(Command{"openssl",
                                  {"s_server", "-www", "-accept", "127.0.0.1:" + QString::number(port),
                                   "-key", "key", "-cert", "etc/pki/tls/certs/ca-bundle.crt"},
                                  m_box.path("tls")},
                          m_box.path("tls/log"));
        waitUntil("the server", [&] { return !isLoopbackPortFree(port); });
        const auto complaintWith = [&](const QString& mount) {
            Command check{
                "unshare",
                {"-rm", "sh", "-c", mount + R"(; exec "$0" vault ls secret)", unpacked("bin/hpcdeck")},
                m_box.path("tls")};
            check.environment.insert("VAULT_ADDR", "https://127.0.0.1:" + QString::number(port));
            check.environment.insert("VAULT_TOKEN", "none");
            return run(check).err;
        };
        VERIFY_HAS(complaintWith("true"), "certificate");
        const QString trusting = complaintWith("mount --bind etc /etc");
        QVERIFY2(trusting.contains("Vault") && !trusting.contains("certificate"), qPrintable(trusting));
    }

    void onALoginHostItNeedsNoSsh()
    {
        Command send = hpcdeckCommand({"ssh", "c", "--admin", "--", "tar -xz"});
        send.input = readFile(package("*x86_64.tar.gz"));
        must(send);
        const auto onHead = [this](const QString& line) {
            return must({"ssh", "c", "--admin", "--", "PATH=$PATH:~/" + m_folder + "/bin; " + line});
        };
        onHead("hpcdeck attach here --local --sudo && hpcdeck node drain here simpl-compute-1 --reason fan "
               "--yes");
        VERIFY_HAS(onHead("hpcdeck nodes here"), "simpl-compute-1\tdrained");
        onHead("hpcdeck undo here --yes");
        VERIFY_HAS(onHead("hpcdeck history here"), "hostname");

        Terminal console({"ssh", "c", "--admin"});
        console.press(("LC_ALL=C.UTF-8 " + m_folder + "/bin/hpcdeck tui here; echo left $?\r").toUtf8(),
                      "Nodes in service");
        QVERIFY(eventually([] { return !asRoot("c", "pgrep -f '^squeue --iterate' || true").isEmpty(); }));
        console.type("q");
        QVERIFY(console.shows("left 0"));
        QVERIFY(eventually([] { return asRoot("c", "pgrep -x 'scontrol|squeue' || true").isEmpty(); }));
    }

    void setupNeedsNothingElse()
    {
        Command setup = fromArchive({"setup"});
        // The curl of EL8 ends like this when it is asked to sign.
        const QString oldCurl = m_box.write("el8/curl", "#!/bin/sh\nexit 2\n");
        QFile::setPermissions(oldCurl, QFile::ReadOwner | QFile::ExeOwner);
        setup.environment.insert("PATH", m_box.path("el8") + ":/usr/bin:/bin");
        setup.environment.insert("XDG_CACHE_HOME", m_box.path("cache"));
        must(setup);
        VERIFY_HAS(must(Command{m_box.path("cache/hpcdeck/tools/bin/tofu"), {"version"}}), "OpenTofu");
        VERIFY_HAS(must(Command{m_box.path("cache/hpcdeck/tools/bin/curl"), {"--help", "all"}}), "aws-sigv4");
    }

    void theSecondArchiveHasTheWindow()
    {
        const QString untilItHasAFont = R"(QT_QPA_PLATFORM=offscreen "$0" 2>&1 &
trap "kill $!" EXIT
until grep -q '[.][ot]tf$' /proc/$!/maps; do kill -0 $!; sleep 0.1; done)";
        const QString said = shell(untilItHasAFont, {m_box.path("gui/" + m_folder + "/bin/hpcdeck-gui")});
        QVERIFY2(!said.contains("Fontconfig error"), qPrintable(said));
        const QString foreign = R"(find "$0" -name '*.so*' -exec ldd {} + | grep '=>' | grep -vF "$0" |
grep -vE 'lib(c|m|dl|rt|pthread|resolv|util)\.so' || true)";
        QCOMPARE(shell(foreign, {m_box.path("gui")}), "");
    }

    void itKeepsVaultsKeysInTheKeychain()
    {
        QCOMPARE(listVaultTwiceWithKeychain(unpacked("bin/hpcdeck"), m_box.path("desktop")).count("secret/"),
                 2);
        QVERIFY(!QFile::exists(m_box.path("desktop/data/vault/keys")));
    }

    void theRpmInstallsAndRemovesCleanly()
    {
        const QString root = makePrivateFolder(m_box.path("rpm"));
        const auto rpm = [&](const QStringList& words) {
            return must(Command{"unshare", QStringList{"-r", paths::cache() + "/rpm-tools/bin/rpm", "--root",
                                                       root, "--dbpath", "/db"} +
                                               words});
        };
        rpm({"-i", package("*.rpm")});
        VERIFY_HAS(must(Command{root + "/usr/bin/hpcdeck", {"list"}}), "\nc\t");
        const QString files = rpm({"-ql", "hpcdeck"});
        for (const char* file : {"man1/hpcdeck.1.gz", "completions/hpcdeck", "site-functions/_hpcdeck",
                                 "systemd/user/hpcdeck-watch.service"}) {
            VERIFY_HAS(files, file);
        }
        rpm({"-e", "hpcdeck"});
        QCOMPARE(shell(R"(find "$0/usr" ! -type d -o -name '*hpcdeck*')", {root}), "");
    }
};

SUITE(ArchiveTest, "archive")

} // namespace hpcdeck

#include "archive_test.moc"
