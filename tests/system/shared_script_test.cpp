#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class SharedScriptTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private Q_SLOTS:
    void theContractsExampleRunsAsItStandsAndRenews()
    {
        const QString example = "module \"hpc\"" + readText(sharedFile("contracts/hpc-module.txt"))
                                                       .section("module \"hpc\"", 1)
                                                       .section("The root file must", 0, 0);
        must({"create", "c", "--provider", "local", "--script", m_box.write("example.tf", example.toUtf8()),
              "--account", "acme", "--requester", "r7", "--yes"});
        const QJsonValue outputs = json({"show", "c"})["outputs"];
        QCOMPARE(outputs.toObject().keys(), QStringList({"credentials_ref", "head_node_ip", "vmIps"}));
        QCOMPARE(outputs["credentials_ref"], "secret/local/acme/r7/simpl_user");
        QCOMPARE(each(json({"nodes", "c"}), "state"), QStringList({"IDLE", "IDLE"}));

        const QString script = m_box.cluster("c").deployment.folder + "/main.tf";
        const QByteArray filled = readFile(script);
        const QString old = m_box.password("c");
        QCOMPARE(json({"rotate", "c", "--yes"})[0]["version"], 2);
        QVERIFY(m_box.password("c") != old && m_box.vaultsPasswordLogsIn("c"));
        QCOMPARE(readFile(script), filled);
        QCOMPARE(readText(m_box.path("example.tf")), example);
    }
};

SUITE(SharedScriptTest, "shared_script")

} // namespace hpcdeck

#include "shared_script_test.moc"
