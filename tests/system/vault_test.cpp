#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class VaultTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};

    void put(const QString& path)
    {
        m_vault.call("POST", path, {{"data", QJsonObject{{"password", "hunter2"}, {"user", "ada"}}}});
    }
    static QStringList listed(const QStringList& arguments)
    {
        return each(json(QStringList{"vault", "ls"} + arguments), "path");
    }
    static Error errorAt(const vault::VaultSettings& settings)
    {
        return errorOf([&] { vault::Vault(settings).list({}); });
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_vault.mount("teams/hpc");
        m_vault.mount("old", 1);
        for (const char* path :
             {"teams/hpc/data/a b#?%", "teams/hpc/data/both", "teams/hpc/data/both/inner",
              "teams/hpc/data/closed/x", "teams/hpc/data/gone", "secret/data/s", "old/v1"}) {
            put(path);
        }
        m_vault.call("DELETE", "teams/hpc/data/gone");
    }

    void cleanup() { m_vault.useRootToken(); }

    void browsesUnderTheLeastPolicyAndReadsNoValue()
    {
        m_vault.call("PUT", "sys/audit/file",
                     {{"type", "file"}, {"options", QJsonObject{{"file_path", m_vault.auditLog()}}}});
        const QString policy = documentedPolicy("Browsing").replace("secret/", "teams/hpc/");
        qputenv("VAULT_TOKEN",
                m_vault
                    .tokenFor(policy + "path \"teams/hpc/metadata/closed/*\" { capabilities = [\"deny\"] "
                                       "}\npath \"old/*\" { capabilities = [\"list\"] }")
                    .toUtf8());

        QCOMPARE(listed({}), QStringList({"old/", "teams/hpc/"}));
        QCOMPARE(listed({"teams/hpc"}), QStringList({"teams/hpc/a b#?%", "teams/hpc/both", "teams/hpc/both/",
                                                     "teams/hpc/closed/", "teams/hpc/gone"}));
        VERIFY_HAS(must({"vault", "ls", "teams/hpc/bothh"}, 1), "teams/hpc/bothh");
        const QJsonValue all = json({"vault", "ls", "-r", "-l", "teams"});
        QCOMPARE(each(all, "denied"), QStringList({"null", "null", "null", "true", "null"}));
        QCOMPARE(each(all, "deleted").last(), "true");
        for (const char* path : {"teams/hpc/a b#?%", "teams/hpc/both", "teams/hpc/both/inner"}) {
            QCOMPARE(json({"vault", "show", path})["keys"], QJsonValue(QJsonArray{"password", "user"}));
        }
        VERIFY_HAS(json({"vault", "show", "old/v1"})["note"].toString(), "KV version 1");

        const QString audit = readText(m_vault.auditLog());
        VERIFY_HAS(audit, "\"path\":\"teams/hpc/subkeys/both\"");
        QVERIFY(!audit.contains("\"path\":\"teams/hpc/data/") && !audit.contains("\"path\":\"old/v1"));
        m_vault.call("DELETE", "sys/audit/file");
    }

    void readsTheTokenFileOfVaultLogin()
    {
        Command command = hpcdeckCommand({"vault", "ls", "secret"});
        m_box.write("user/.vault-token", qgetenv("VAULT_TOKEN") + '\n');
        command.environment.remove("VAULT_TOKEN");
        command.environment.insert("HOME", m_box.path("nobody"));
        VERIFY_HAS(must(command, 1), "vault login");
        command.environment.insert("HOME", m_box.path("user"));
        VERIFY_HAS(must(command), "secret/s");
    }

    void renewsItsTokenAndSaysWhenItHasExpired()
    {
        const QString token = m_vault.tokenFor(documentedPolicy("Browsing"), {{"ttl", "6s"}});
        qputenv("VAULT_TOKEN", token.toUtf8());
        vault::Vault vault(m_vault.settings());
        for (const QDeadlineTimer life(8000); !life.hasExpired(); QTest::qWait(200)) {
            QCOMPARE(vault.list("secret").size(), 1);
        }
        m_vault.call("POST", "auth/token/revoke", {{"token", token}});
        VERIFY_HAS(errorOf([&] { vault.list("secret"); }).text(), "has expired");
    }

    void anAppRoleLogsInAgain()
    {
        m_vault.call("POST", "sys/auth/approle", {{"type", "approle"}});
        m_vault.call("PUT", "sys/policies/acl/browse", {{"policy", documentedPolicy("Browsing")}});
        m_vault.call("POST", "auth/approle/role/r", {{"token_policies", "browse"}});
        vault::VaultSettings settings = m_vault.settings();
        settings.login = "approle";
        settings.role =
            m_vault.call("GET", "auth/approle/role/r/role-id").value("data")["role_id"].toString();
        settings.secretFile = m_box.write("secret-id", m_vault.call("POST", "auth/approle/role/r/secret-id")
                                                               .value("data")["secret_id"]
                                                               .toString()
                                                               .toUtf8() +
                                                           "\r\n");
        vault::Vault vault(settings);
        QCOMPARE(vault.list("secret").size(), 1);
        m_vault.call("PUT", "sys/leases/revoke-prefix/auth/approle");
        QCOMPARE(vault.list("secret").size(), 1);
    }

    void honoursARateLimit()
    {
        m_vault.call("POST", "sys/quotas/rate-limit/slow", {{"rate", 10}, {"path", "secret/"}});
        vault::Vault vault(m_vault.settings());
        QCOMPARE(vault.withMetadata(QList<vault::VaultEntry>(25, {"secret/s"})).size(), 25);
        m_vault.call("DELETE", "sys/quotas/rate-limit/slow");
    }

    void theTokenGoesNowhereUnverified()
    {
        const StandIn elsewhere([](const QByteArray&) { return StandIn::json("200 OK", "{}"); });
        const StandIn standby([&](const QByteArray&) {
            return StandIn::json("307 Temporary Redirect", "",
                                 "Location: " + elsewhere.address().toUtf8() + "/v1/x\r\n");
        });
        const QString tokenFile = m_box.write("token", "t0ken");
        VERIFY_HAS(
            errorAt({.address = standby.address(), .nameSpace = "team", .secretFile = tokenFile}).text(),
            "is a standby");
        VERIFY_HAS(standby.requests.value(0), "X-Vault-Namespace: team");
        VERIFY_HAS(errorAt({.address = standby.address()}).text(), "standby");
        QVERIFY(!standby.requests.last().contains("X-Vault-Token"));
        QCOMPARE(elsewhere.requests.size(), 0);
        VERIFY_HAS(errorAt({.address = "http://vault.invalid", .secretFile = tokenFile}).text(),
                   "Plain HTTP");
    }

    void tlsIsVerifiedBothWays()
    {
        for (const QString name : {"server", "client"}) {
            must(Command{"openssl",
                         {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                          "-days", "2", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1",
                          "-keyout", name + ".key", "-out", name + ".pem"},
                         m_box.path()});
        }
        const OwnVault secure(
            m_box.path("tls"),
            "tls_cert_file = \"../server.pem\"\ntls_key_file = \"../server.key\"\ntls_client_ca_file = "
            "\"../client.pem\"\ntls_require_and_verify_client_cert = true",
            {.caCertificate = m_box.path("server.pem"),
             .clientCertificate = m_box.path("client.pem"),
             .clientKey = m_box.path("client.key")});
        Command command = hpcdeckCommand({"vault", "ls"});
        VERIFY_HAS(must(command, 1), "unknown CA");
        command.environment.insert("VAULT_CACERT", m_box.path("server.pem"));
        must(command, 1);
        command.environment.insert("VAULT_CLIENT_CERT", m_box.path("client.pem"));
        command.environment.insert("VAULT_CLIENT_KEY", m_box.path("client.key"));
        VERIFY_HAS(must(command), "secret/");
    }
};

SUITE(VaultTest, "vault")

} // namespace hpcdeck

#include "vault_test.moc"
