#include "tests/support/servers.h"

#include "services/core/files.h"
#include "services/core/ports.h"
#include "services/vault/embedded.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonArray>
#include <QRegularExpression>
#include <QTcpSocket>
#include <QUuid>

#include <csignal>

namespace hpcdeck {

Server::~Server()
{
    signalAll(SIGKILL);
}

OwnVault::OwnVault(const QString& folder, const QString& listener, vault::VaultSettings client)
    : m_folder(makePrivateFolder(folder)), m_settings(std::move(client))
{
    const QString address = "127.0.0.1:" + QString::number(freeLoopbackPort());
    m_settings.address = (listener.contains("tls_disable") ? "http://" : "https://") + address;
    writeFile(folder + "/config.hcl",
              QString("storage \"inmem\" {}\ndisable_mlock = true\ndisable_clustering = true\nlistener "
                      "\"tcp\" {\naddress = \"%1\"\n%2\n}\n")
                  .arg(address, listener)
                  .toUtf8());
    Command server{vault::embedded::program(), {"server", "-config=config.hcl"}, folder};
    server.environment.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    m_server.emplace(server, folder + "/log");
    waitUntil(
        "Vault has started", [&] { return readFile(folder + "/log").contains("server started!"); }, 60);

    const QJsonObject made = call("PUT", "sys/init", {{"secret_shares", 1}, {"secret_threshold", 1}});
    m_unsealKey = made["keys"][0].toString();
    m_rootToken = made["root_token"].toString();
    unseal();
    mount("secret");
    qputenv("VAULT_ADDR", m_settings.address.toUtf8());
    useRootToken();
}

OwnVault::~OwnVault()
{
    qunsetenv("VAULT_ADDR");
    qunsetenv("VAULT_TOKEN");
}

void OwnVault::useRootToken() const
{
    qputenv("VAULT_TOKEN", m_rootToken.toUtf8());
}

QJsonObject OwnVault::call(const QByteArray& method, const QString& path, const QJsonObject& body) const
{
    const vault::VaultReply reply =
        vault::sendToVault(m_settings, Secret(QString(m_rootToken)), {{method, path, body}}).first();
    if (!reply.ok()) {
        throw Error("Vault refused " + path + '.', reply.errors(), {});
    }
    return reply.body;
}

void OwnVault::mount(const QString& path, int kvVersion) const
{
    call("POST", "sys/mounts/" + path,
         {{"type", "kv"}, {"options", QJsonObject{{"version", QString::number(kvVersion)}}}});
    waitUntil("the mount answers",
              [&] { return kvVersion == 1 || succeeds([&] { call("GET", path + "/config"); }); });
}

QString OwnVault::tokenFor(const QString& policy, const QJsonObject& options) const
{
    const QString name = QUuid::createUuid().toString(QUuid::Id128);
    call("PUT", "sys/policies/acl/" + name, {{"policy", policy}});
    QJsonObject request = options;
    request["policies"] = QJsonArray{name};
    return call("POST", "auth/token/create", request).value("auth")["client_token"].toString();
}

StandIn::StandIn(std::function<QByteArray(const QByteArray&)> answer)
{
    listen(QHostAddress::LocalHost);
    connect(this, &QTcpServer::newConnection, this, [this, answer = std::move(answer)] {
        QTcpSocket* client = nextPendingConnection();
        connect(client, &QTcpSocket::readyRead, client, [this, client, answer] {
            const QByteArray request = client->peek(client->bytesAvailable());
            const qsizetype body = request.indexOf("\r\n\r\n") + 4;
            const int length =
                QRegularExpression("(?i)content-length: (\\d+)").match(request).captured(1).toInt();
            if (body >= 4 && request.size() >= body + length) {
                client->write("HTTP/1.1 " + answer(requests.emplace_back(client->readAll())));
                client->disconnectFromHost();
            }
        });
    });
}

QByteArray StandIn::json(const QByteArray& status, const QByteArray& body, const QByteArray& headers)
{
    return status + "\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: " +
           QByteArray::number(body.size()) + "\r\n" + headers + "\r\n" + body;
}

QString listVaultTwiceWithKeychain(const QString& program, const QString& home)
{
    Command session{
        "dbus-run-session",
        {"--", "sh", "-ec",
         R"(echo -n pw | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
        trap "kill $!" EXIT
        until dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
          org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null 2>&1
        do sleep 0.1; done
        "$0" vault ls; "$0" vault stop; "$0" vault ls; "$0" vault stop)",
         program}};
    session.environment.insert("HPCDECK_HOME", home);
    session.environment.insert("XDG_DATA_HOME", home + "-keyrings");
    return must(session);
}

QString documentedPolicy(const QString& heading)
{
    QString policy = readText(SOURCE_FOLDER "/docs/vault.md")
                         .section("# " + heading + '\n', 1)
                         .section("```hcl\n", 1)
                         .section("```", 0, 0);
    if (policy.isEmpty()) {
        throw Error("docs/vault.md has no policy under " + heading + '.', {}, {});
    }
    return policy;
}

} // namespace hpcdeck
