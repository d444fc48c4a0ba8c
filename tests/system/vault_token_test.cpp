#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class VaultTokenTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};

    // Deploys a module that works for that long, and only then writes to Vault. Returns the progress text.
    QString createWith(const QJsonObject& token, const QString& name, int seconds)
    {
        const QString module = R"(resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "sleep %1" }
}
resource "vault_kv_secret_v2" "last" {
  mount     = "secret"
  name      = "%2"
  data_json = jsonencode({ after = terraform_data.slow.id })
})";
        m_box.write(name + "/main.tf", module.arg(seconds).arg(name).toUtf8());
        must({"module", "add", name, m_box.path(name)});
        const QString policy =
            R"(path "secret/*" { capabilities = ["create", "read", "update", "delete", "list"] })";
        qputenv("VAULT_TOKEN", m_vault.tokenFor(policy, token).toUtf8());
        const Output output = cli({"create", name, "--module", name, "--yes", "--consent", "local-state"});
        if (output.exitCode != 0) {
            throw Error("The module was not deployed.", QString::fromUtf8(output.err), {});
        }
        return QString::fromUtf8(output.err);
    }

private Q_SLOTS:
    void cleanup() { m_vault.useRootToken(); }

    void aTokenIsRenewedWhileAnApplyOutlastsIt()
    {
        QVERIFY(!createWith({{"period", "20s"}}, "slow", 25).contains("cannot be renewed"));
        QVERIFY(m_vault.call("GET", "secret/data/slow").value("data")["data"]["after"].isString());
    }

    void oneThatEndsSoonAndCannotBeRenewedIsWarnedOf()
    {
        const QString warning = "and cannot be renewed";
        QCOMPARE(createWith({{"ttl", "10m"}, {"renewable", false}}, "soon", 0).count(warning), 1);
        QCOMPARE(createWith({{"ttl", "2h"}, {"renewable", false}}, "late", 0).count(warning), 0);
        QCOMPARE(createWith({{"ttl", "5m"}, {"explicit_max_ttl", "5m"}}, "old", 0).count(warning), 1);
    }

    void theGreatestAgeOfARenewableOneIsFound()
    {
        const auto minutesLeft = [&](const QJsonObject& token) {
            qputenv("VAULT_TOKEN", m_vault.tokenFor("# Only the default policy.", token).toUtf8());
            const QDeadlineTimer end =
                vault::VaultSession(m_vault.settings()).fixedEnd(std::chrono::minutes(30));
            return end.isForever() ? -1 : qRound(static_cast<double>(end.remainingTime()) / 60'000);
        };
        QCOMPARE(minutesLeft({{"ttl", "5m"}}), -1);
        QCOMPARE(minutesLeft({{"period", "5m"}, {"explicit_max_ttl", "20m"}}), 20);
        m_vault.call("POST", "sys/auth/token/tune", {{"default_lease_ttl", "5m"}, {"max_lease_ttl", "15m"}});
        QCOMPARE(minutesLeft({{"ttl", "5m"}}), 15);
    }
};

SUITE(VaultTokenTest, "vault_token")

} // namespace hpcdeck

#include "vault_token_test.moc"
