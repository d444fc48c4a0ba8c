#include "services/core/files.h"
#include "services/core/ports.h"
#include "services/vault/embedded.h"
#include "services/vault/token_keeper.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// Vaults as sites set them up.
class SiteVaultTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    QString m_roleId;
    QString m_secretId;

    static void put(vault::Vault& vault, const QString& path)
    {
        vault::SecretValues values;
        values["password"] = Secret(QString("hunter2"));
        vault.write(path, values);
    }

    Command withoutToken(const QStringList& arguments)
    {
        Command command = hpcdeckCommand(arguments);
        command.environment.remove("VAULT_TOKEN");
        command.environment.insert("HOME", m_box.path("user"));
        return command;
    }

    qsizetype liveTokens()
    {
        return m_vault.call("LIST", "auth/token/accessors").value("data")["keys"].toArray().size();
    }

private Q_SLOTS:
    void initTestCase()
    {
        vault::Vault vault(m_vault.settings());
        put(vault, "secret/s");
        m_vault.call("POST", "sys/auth/approle", {{"type", "approle"}});
        m_vault.call("PUT", "sys/policies/acl/browse", {{"policy", documentedPolicy("Browsing")}});
        m_vault.call("POST", "auth/approle/role/r", {{"token_policies", "browse"}});
        m_roleId = m_vault.call("GET", "auth/approle/role/r/role-id").value("data")["role_id"].toString();
        m_secretId =
            m_vault.call("POST", "auth/approle/role/r/secret-id").value("data")["secret_id"].toString();
    }

    void cleanup()
    {
        qputenv("VAULT_ADDR", m_vault.settings().address.toUtf8());
        m_vault.useRootToken();
        m_vault.call("POST", "secret/config", {{"cas_required", false}, {"delete_version_after", "0s"}});
    }

    void aTokenHelperIsAsked()
    {
        const QTemporaryDir plainPath;
        const QString helper = plainPath.filePath("helper");
        writeFile(helper, "#!/bin/sh\n[ \"$1\" = get ] && echo " + qgetenv("VAULT_TOKEN") + '\n');
        QFile::setPermissions(helper, QFile::ReadOwner | QFile::ExeOwner);
        m_box.write("user/.vault", "token_helper = \"" + helper.toUtf8() + "\"\n");
        VERIFY_HAS(must(withoutToken({"vault", "ls", "secret"})), "secret/s");
        QFile::remove(m_box.path("user/.vault"));
    }

    void aProxyThatLogsInAndWantsVaultsHeaderIsEnough()
    {
        const QString address = "127.0.0.1:" + QString::number(freeLoopbackPort());
        m_box.write("role", m_roleId.toUtf8());
        m_box.write("secret", m_secretId.toUtf8());
        m_box.write("proxy.hcl", R"(auto_auth {
  method "approle" { config = { role_id_file_path = "role", secret_id_file_path = "secret" } }
}
api_proxy { use_auto_auth_token = true }
listener "tcp" {
  address                = ")" + address.toUtf8() +
                                     R"("
  tls_disable            = true
  require_request_header = true
})");
        const Server proxy({vault::embedded::program(), {"proxy", "-config=proxy.hcl"}, m_box.path()},
                           m_box.path("proxy.log"));
        QVERIFY(
            eventually([&] { return readFile(m_box.path("proxy.log")).contains("renewal process"); }, 60));
        qputenv("VAULT_ADDR", "http://" + address.toUtf8());
        QVERIFY(eventually([&] {
            return run(withoutToken({"vault", "ls", "secret"})).out.contains("secret/s");
        }));
        VERIFY_HAS(must(withoutToken({"vault", "show", "secret/s"})), "password");
    }

    void aFolderOfAuthoritiesAndAServerNameAreHonoured()
    {
        makePrivateFolder(m_box.path("authorities"));
        must(Command{"openssl",
                     {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                      "-days", "2", "-subj", "/CN=vault.test", "-addext", "subjectAltName=DNS:vault.test",
                      "-keyout", "server.key", "-out", "authorities/server.pem"},
                     m_box.path()});
        const OwnVault secure(
            m_box.path("tls"),
            "tls_cert_file = \"../authorities/server.pem\"\ntls_key_file = \"../server.key\"",
            {.caFolder = m_box.path("authorities"), .serverName = "vault.test"});
        Command command = hpcdeckCommand({"vault", "ls"});
        command.environment.insert("VAULT_CAPATH", m_box.path("authorities"));
        must(command, 1);
        command.environment.insert("VAULT_TLS_SERVER_NAME", "vault.test");
        const Output listed = run(command);
        VERIFY_HAS(listed.out, "secret/");
        QCOMPARE(listed.err, "");
    }

    void aFolderAboveAMountListsIt()
    {
        m_vault.mount("org/hpc/kv");
        QCOMPARE(each(json({"vault", "ls", "org/hpc"}), "path"), QStringList("org/hpc/kv/"));
        QCOMPARE(json({"vault", "ls", "org/hpc/kv"}), QJsonArray());
        VERIFY_HAS(must({"vault", "ls", "org/hcp"}, 1), "no key-value mount");
    }

    void aMountThatDemandsCheckAndSetIsWrittenAndRefusedForTheModule()
    {
        m_vault.call("POST", "secret/config", {{"cas_required", true}});
        vault::Vault vault(m_vault.settings());
        put(vault, "secret/cas");
        put(vault, "secret/cas");
        QCOMPARE(vault.metadata("secret/cas").value().version, 2);
        VERIFY_HAS(cli({"doctor"}).out, "cas_required");
        VERIFY_HAS(must({"create", "c", "--provider", "local", "--yes"}, 1), "cas_required=false");
        QCOMPARE(json({"list"}), QJsonArray());
    }

    void aMountThatExpiresEntriesIsAFinding()
    {
        m_vault.call("POST", "secret/config", {{"delete_version_after", "720h"}});
        QVERIFY(each(json({"vault", "check"}, 3), "kind").contains("entries-expire"));
        VERIFY_HAS(cli({"doctor"}).out, "delete_version_after");
        // This token may not read the mount's settings.
        qputenv("VAULT_TOKEN", m_vault.tokenFor(documentedPolicy("Provisioning")).toUtf8());
        VERIFY_HAS(cli({"create", "c", "--provider", "local", "--plan-only"}).err, "delete_version_after");
    }

    void aFaultThatMayPassIsTriedAgainAndThenPassedOn()
    {
        QByteArrayList faults;
        const StandIn server([&](const QByteArray& request) {
            if (request.contains("/sys/internal/ui/mounts/") && !faults.isEmpty()) {
                return faults.takeFirst();
            }
            return StandIn::json("200 OK",
                                 R"({"data":{"path":"secret/","type":"kv","options":{"version":"2"}}})");
        });
        const auto mountAfter = [&](const QByteArrayList& replies) {
            faults = replies;
            return vault::Vault({.address = server.address(), .secretFile = m_box.write("token", "t")})
                .mountOf("secret/s")
                .path;
        };
        const QByteArray behind =
            StandIn::json("412 Precondition Failed", R"({"errors":["index not present"]})");
        const QByteArray balancer = StandIn::json("502 Bad Gateway", "<html></html>");
        QCOMPARE(mountAfter({behind, balancer}), "secret/");
        VERIFY_HAS(errorOf([&] { mountAfter({behind, behind, behind}); }).text(), "index not present");
        VERIFY_HAS(errorOf([&] { mountAfter({balancer, balancer, balancer}); }).text(), "cannot reach Vault");
    }

    void aTokenIsRenewedAgainAfterAnElection()
    {
        QByteArrayList faults{StandIn::json("500 Internal Server Error", R"({"errors":["no active node"]})"),
                              StandIn::json("503 Service Unavailable", "<html></html>")};
        int renewals = 0;
        const StandIn server([&](const QByteArray& request) {
            if (!request.contains("/renew-self")) {
                return StandIn::json("200 OK", R"({"data":{"ttl":1,"renewable":true}})");
            }
            renewals += faults.isEmpty() ? 1 : 0;
            return faults.isEmpty() ? StandIn::json("200 OK", R"({"auth":{"lease_duration":1}})")
                                    : faults.takeFirst();
        });
        vault::VaultSession session({.address = server.address(), .secretFile = m_box.write("token", "t")});
        QVERIFY(session.send({.path = "sys/health"}).ok());
        const vault::TokenKeeper keeper(session);
        QVERIFY(eventually([&] { return renewals == 2; }));
    }

    void anExpiredTokenIsToldFromADeniedOneWithoutVaultsWords()
    {
        // OpenBao gives no reason.
        const StandIn openBao([](const QByteArray&) {
            return StandIn::json("403 Forbidden", R"({"errors":["permission denied"]})");
        });
        vault::Vault expired({.address = openBao.address(), .secretFile = m_box.write("token", "t")});
        VERIFY_HAS(errorOf([&] { expired.metadata("secret/s"); }).text(), "vault login");

        // This one may not even look itself up.
        const QString token = m_vault.tokenFor(documentedPolicy("Browsing"), {{"no_default_policy", true}});
        vault::Vault narrow(
            {.address = m_vault.settings().address, .secretFile = m_box.write("token", token.toUtf8())});
        QVERIFY(narrow.metadata("secret/s").has_value());
        QCOMPARE(errorOf([&] { narrow.read("secret/s"); }).topic(), Error::Topic::Permission);
        QCOMPARE(vault::sendToVault(narrow.settings(), Secret(QString("hvs.gone")),
                                    {{.path = "sys/internal/ui/mounts"}})
                     .first()
                     .status,
                 403);
    }

    void aDeletedEntryIsNotWrapped()
    {
        vault::Vault vault(m_vault.settings());
        put(vault, "secret/gone");
        m_vault.call("DELETE", "secret/data/gone");
        VERIFY_HAS(errorOf([&] { vault.wrap("secret/gone", std::chrono::minutes(1)); }).text(), "is deleted");
    }

    // Last, as it changes the settings.
    void aCommandUnderAnAppRoleLeavesNoToken()
    {
        must({"set", "vault.login", "approle"});
        must({"set", "vault.role", m_roleId});
        must({"set", "vault.secret_file", m_box.write("secret-id", m_secretId.toUtf8())});
        const qsizetype before = liveTokens();
        VERIFY_HAS(must(withoutToken({"vault", "ls", "secret"})), "secret/s");
        QCOMPARE(liveTokens(), before);
    }
};

SUITE(SiteVaultTest, "site_vault")

} // namespace hpcdeck

#include "site_vault_test.moc"
