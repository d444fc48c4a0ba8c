#include "services/vault/embedded.h"

#include "services/core/lock.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/process.h"
#include "services/vault/http.h"
#include "services/vault/keychain.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QUuid>

#include <csignal>

namespace hpcdeck::embeddedVault {
namespace {

using namespace std::chrono_literals;

QString kept(const QString& name)
{
    return makePrivateFolder(paths::data() + "/vault") + '/' + name;
}

QString running(const QString& name)
{
    return makePrivateFolder(paths::state() + "/vault") + '/' + name;
}

QString contentOf(const QString& path)
{
    return QFile::exists(path) ? readText(path).trimmed() : QString();
}

// The server holds this lock, so its port is trusted with the token only while it really runs.
bool isRunning()
{
    return Lock::isHeld(running("alive"));
}

QString addressOnPort()
{
    return "http://127.0.0.1:" + contentOf(kept("port"));
}

void start()
{
    if (program().isEmpty()) {
        throw Error("Vault is not installed.", "Neither `vault` nor `bao` is on PATH, and VAULT_ADDR names no server.",
                    "Install either (`hpcdeck setup` does), or set VAULT_ADDR to your own Vault.");
    }
    int port = contentOf(kept("port")).toInt();
    if (port == 0 || !isLoopbackPortFree(port)) {
        port = freeLoopbackPort();
        writeFile(kept("port"), QByteArray::number(port));
    }
    const QJsonObject listener{{"address", "127.0.0.1:" + QString::number(port)}, {"tls_disable", true}};
    const QJsonObject config{{"storage", QJsonObject{{"file", QJsonObject{{"path", kept("storage")}}}}},
                             {"listener", QJsonArray{QJsonObject{{"tcp", listener}}}},
                             {"api_addr", addressOnPort()},
                             {"pid_file", running("pid")},
                             {"disable_mlock", true},
                             {"disable_clustering", true}};
    writeFile(running("config.json"), QJsonDocument(config).toJson());

    QProcessEnvironment bare;
    bare.insert("HOME", running(""));
    bare.insert("PATH", "/usr/bin:/bin");
    // Or the program starts a session bus of its own, and leaves it behind.
    bare.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    Detached server({program(), {"server", "-config=" + running("config.json")}, "/", bare}, running("log"),
                    Lock::take(running("alive")).descriptor());
    for (const QDeadlineTimer deadline(60s); !contentOf(running("log")).contains("server started!"); Progress().pause(20ms)) {
        if (server.exitCode() || deadline.hasExpired()) {
            server.signalAll(SIGKILL);
            throw Error("The embedded Vault did not start.", contentOf(running("log")).right(600), "Its log is " + running("log") + '.');
        }
    }
}

QJsonObject call(const VaultRequest& request, const Secret& token = {})
{
    const VaultReply reply = sendToVault({.address = addressOnPort()}, token, {request}).first();
    if (!reply.ok()) {
        throw Error("The embedded Vault refused " + request.path + '.', reply.errors(), "Its log is " + running("log") + '.');
    }
    return reply.body;
}

// The keys are one text: the unseal key, a space, the token.
void saveKeys(const Secret& keys)
{
    const QString name = "embedded Vault " + QUuid::createUuid().toString(QUuid::WithoutBraces);
    if (keychain::write(name, keys) && keychain::read(name) == keys) {
        writeFile(kept("keychain-entry"), name.toUtf8());
    } else {
        writeFile(keyFile(), keys.reveal());
    }
}

Secret loadKeys()
{
    if (QFile::exists(keyFile())) {
        return Secret(readFile(keyFile()));
    }
    const QString name = contentOf(kept("keychain-entry"));
    if (auto keys = name.isEmpty() ? std::nullopt : keychain::read(name)) {
        return std::move(*keys);
    }
    throw Error("The embedded Vault cannot be unsealed.",
                name.isEmpty() ? "Its key file " + keyFile() + " is gone."
                               : "Its keys are in the keychain, as \"" + name + "\", and cannot be read.",
                name.isEmpty() ? "Restore that file from a backup." : "Run hpcdeck in your desktop session, with the keychain unlocked.");
}

void stopServer()
{
    const int pid = contentOf(running("pid")).toInt();
    for (const int signal : {SIGTERM, SIGKILL}) {
        if (pid > 0 && isRunning()) {
            kill(pid, signal);
        }
        for (const QDeadlineTimer deadline(10s); isRunning() && !deadline.hasExpired();) {
            Progress().pause(20ms);
        }
    }
}

// Until `ready` exists nothing has been stored, so a first start that was cut short begins again.
void discardUnfinishedStorage()
{
    if (!QFile::exists(kept("ready")) && !QFile::exists(keyFile()) && !QFile::exists(kept("keychain-entry"))) {
        stopServer();
        QDir(kept("storage")).removeRecursively();
    }
}

} // namespace

Access open()
{
    const Lock opening = Lock::take(running("opening"));
    discardUnfinishedStorage();
    if (!isRunning()) {
        start();
    }
    const QJsonObject status = call({.path = "sys/seal-status"});
    if (!status["initialized"].toBool()) {
        const QJsonObject made = call({"PUT", "sys/init", {{"secret_shares", 1}, {"secret_threshold", 1}}});
        saveKeys(Secret(QString(made["keys"][0].toString() + ' ' + made["root_token"].toString())));
    }

    const Secret keys = loadKeys();
    const QByteArrayView both = keys.reveal().trimmed();
    Secret token(both.sliced(both.indexOf(' ') + 1).toByteArray());
    if (status["sealed"].toBool()) {
        call({"PUT", "sys/unseal", {{"key", QString::fromUtf8(both.first(std::max<qsizetype>(0, both.indexOf(' '))))}}});
    }
    if (!QFile::exists(kept("ready"))) {
        if (!call({.path = "sys/mounts"}, token).contains("secret/")) {
            call({"POST", "sys/mounts/secret", {{"type", "kv"}, {"options", QJsonObject{{"version", "2"}}}}}, token);
        }
        // A new mount refuses requests for a moment.
        for (const QDeadlineTimer deadline(10s); !deadline.hasExpired(); Progress().pause(20ms)) {
            if (sendToVault({.address = addressOnPort()}, token, {{.path = "secret/config"}}).first().ok()) {
                break;
            }
        }
        writeFile(kept("ready"), "");
    }
    return {addressOnPort(), std::move(token)};
}

bool stop()
{
    const Lock opening = Lock::take(running("opening"));
    const bool wasRunning = isRunning();
    stopServer();
    return wasRunning;
}

QString address()
{
    return isRunning() ? addressOnPort() : QString();
}

QString program()
{
    const QString vault = findProgram("vault");
    return vault.isEmpty() ? findProgram("bao") : vault;
}

QString keyFile()
{
    return kept("keys");
}

} // namespace hpcdeck::embeddedVault
