#include "services/core/files.h"
#include "services/local/machine.h"
#include "services/ssh/connection.h"
#include "services/store/one_host.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class MachineTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // A folder with links to those programs alone.
    QString pathWith(const QString& name, const QStringList& programs)
    {
        QString folder = makePrivateFolder(m_box.path(name));
        for (const QString& program : programs) {
            QFile::link(findProgram(program), folder + '/' + program);
        }
        return folder;
    }

private Q_SLOTS:
    void aSharedHomeIsRefusedOnASecondHost()
    {
        const QString folder = makePrivateFolder(m_box.path("shared"));
        store::requireOneHost(folder, "laptop", false);
        store::requireOneHost(folder, "renamed", false);
        VERIFY_HAS(errorOf([&] { store::requireOneHost(folder, "login1", true); }).text(),
                   "in use on renamed");
        QFile::remove(folder + "/host");
        store::requireOneHost(folder, "login1", true);
        store::requireOneHost(folder, "login1", true);
        VERIFY_HAS(errorOf([&] { store::requireOneHost(folder, "login2", true); }).text(),
                   "in use on login1");
        VERIFY_HAS(errorOf([&] { store::requireOneHost(folder, "server", false); }).text(),
                   "in use on login1");
    }

    void whatALocalClusterLacksIsSaidForTheDistribution_data()
    {
        QTest::addColumn<QByteArray>("release");
        QTest::addColumn<QString>("advice");
        QTest::newRow("Ubuntu") << QByteArray("ID=ubuntu\nID_LIKE=debian\n")
                                << "sudo apt-get install util-linux iproute2 socat mmdebstrap";
        QTest::newRow("Rocky") << QByteArray("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n")
                               << "does not ship mmdebstrap";
        QTest::newRow("Arch") << QByteArray("ID=arch\n") << "this distribution's package manager";
    }
    void whatALocalClusterLacksIsSaidForTheDistribution()
    {
        QFETCH(QByteArray, release);
        QFETCH(QString, advice);
        const QString check =
            R"(mount --bind "$0" /etc/os-release; source "${1%/*}/namespace.sh"; PATH=$2 check_machine)";
        const QString said = must(Command{"unshare",
                                          {"-rm", "bash", "-c", check, m_box.write("os-release", release),
                                           local::builtInLauncher(), pathWith("few", {"id", "grep"})}});
        VERIFY_HAS(said, advice);
        VERIFY_HAS(said, "user namespaces\tmissing");
        VERIFY_HAS(said, "Attaching a cluster, and the clouds, work without");
    }

    void withoutAptOrCondaRunNamesTheOneThingToInstall()
    {
        Command build{fixture("../../run"), {"build"}};
        build.environment.insert("PATH", pathWith("bare", {"dirname", "realpath", "cat"}));
        build.environment.insert("XDG_CACHE_HOME", m_box.path("cache"));
        const Output output = run(build);
        QCOMPARE(output.exitCode, 1);
        QVERIFY2(output.err.startsWith("This needs a compiler") &&
                     output.err.contains("Put micromamba on PATH"),
                 output.err);
    }

    void anOldSshIsNamed()
    {
        QFile::setPermissions(m_box.write("old/ssh", "#!/bin/sh\necho 'unknown option -- G' >&2; exit 255\n"),
                              QFile::ReadOwner | QFile::ExeOwner);
        Command attach = hpcdeckCommand({"attach", "uni", "uni"});
        attach.environment.insert("PATH", m_box.path("old"));
        VERIFY_HAS(must(attach, 1), "ssh is too old");
    }

    void thisMachineRunsScriptsAsAHostWould()
    {
        ssh::Keyring keyring;
        Progress progress;
        ssh::Connection connection({{.isThisMachine = true}}, keyring, progress);
        const Output output = connection.run("head -c 3000000 /dev/zero; echo oops >&2; exit 3", progress);
        QCOMPARE(output.exitCode, 3);
        QCOMPARE(output.out.size(), 3'000'000);
        QVERIFY(output.err.endsWith("oops\n"));
        VERIFY_HAS(must({"attach", "here", "host", "--local"}, 2), "takes no host");
    }
};

SUITE(MachineTest, "machine")

} // namespace hpcdeck

#include "machine_test.moc"
