#pragma once

#include "services/core/process.h"
#include "services/vault/session.h"

#include <QTcpServer>

namespace hpcdeck {

// A server of the test's, which is killed with it.
class Server : public Detached {
public:
    using Detached::Detached;
    ~Server();
};

// A real Vault of the operator's own, as VAULT_ADDR and VAULT_TOKEN name it while this lives. `listener` adds
// to its listener block.
class OwnVault {
public:
    explicit OwnVault(const QString& folder, const QString& listener = "tls_disable = true",
                      vault::VaultSettings client = {});
    ~OwnVault();

    const vault::VaultSettings& settings() const { return m_settings; }
    // With the root token. It throws where Vault refuses.
    QJsonObject call(const QByteArray& method, const QString& path, const QJsonObject& body = {}) const;
    void mount(const QString& path, int kvVersion = 2) const;
    // A token with just that policy, and Vault's default one.
    QString tokenFor(const QString& policy, const QJsonObject& options = {}) const;
    void seal() const { call("PUT", "sys/seal"); }
    void unseal() const { call("PUT", "sys/unseal", {{"key", m_unsealKey}}); }
    void useRootToken() const;
    void signalServer(int signal) { m_server.value().signalAll(signal); }
    QString auditLog() const { return m_folder + "/audit.log"; }

private:
    QString m_folder;
    vault::VaultSettings m_settings;
    std::optional<Server> m_server;
    QString m_unsealKey;
    QString m_rootToken;
};

// Answers HTTP on loopback, for what no real server here can play. It serves while this thread's event loop
// runs.
class StandIn : public QTcpServer {
public:
    // `answer` gets the whole request, and returns the status line's rest, headers and body.
    explicit StandIn(std::function<QByteArray(const QByteArray& request)> answer);
    QString address() const { return "http://127.0.0.1:" + QString::number(serverPort()); }
    static QByteArray json(const QByteArray& status, const QByteArray& body, const QByteArray& headers = {});

    QList<QByteArray> requests;
};

// Has that hpcdeck start, list and stop its embedded Vault twice, in a D-Bus session with GNOME Keyring.
QString listVaultTwiceWithKeychain(const QString& program, const QString& home);

// The policy in docs/vault.md that follows the heading.
QString documentedPolicy(const QString& heading);

} // namespace hpcdeck
