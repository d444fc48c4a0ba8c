#include "services/vault/embedded.h"

#include "services/core/lock.h"
#include "services/core/paths.h"
#include "services/core/process.h"
#include "services/vault/embedded_server.h"
#include "services/vault/keychain.h"
#include "services/vault/requests.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QUuid>

namespace hpcdeck::vault::embedded {
namespace {

using namespace std::chrono_literals;

// Holds the name of the keychain's entry.
QString entryFile()
{
    return server::folder() + "/keychain-entry";
}

// Exists from the first start until the keys are saved. Until then nothing can have been stored.
QString firstStartMark()
{
    return server::folder() + "/first-start";
}

// Exists once `secret/` is mounted.
QString readyMark()
{
    return server::folder() + "/ready";
}

// Outside the folder, to tell a folder that has gone from one that never was.
QString madeMark()
{
    return paths::data() + "/vault.made";
}

Lock takeTurn()
{
    return Lock::take(paths::data() + "/vault.lock");
}

bool hasKeys()
{
    return QFile::exists(keyFile()) || QFile::exists(entryFile());
}

bool hasStorage()
{
    // Vault keeps its keyring there.
    const QDir core(server::storage() + "/core");
    return core.exists() && !core.isEmpty();
}

bool wasMade()
{
    return hasKeys() || QFile::exists(readyMark()) || QFile::exists(madeMark());
}

QString howToGiveUp()
{
    return "To give up every secret in it and start an empty one, move " + server::folder() + " and " +
           madeMark() + " away.";
}

Error storageIsMissing()
{
    return {"The embedded Vault's storage is missing.",
            server::storage() + " is gone or incomplete. No new Vault was made, and no key was replaced.",
            "Put it back, or restore it from a backup. " + howToGiveUp()};
}

QJsonObject call(const VaultRequest& request, const Secret& token = {})
{
    VaultReply reply;
    try {
        reply = sendToVault({.address = server::address()}, token, {request}).first();
    } catch (const Error& error) {
        throw notAnswering(error);
    }
    if (!reply.ok()) {
        throw Error("The embedded Vault refused " + request.path + '.', reply.errors(),
                    "Its log is " + server::logFile() + '.');
    }
    return reply.body;
}

// The keys are one text: the unseal key, a space, the token.
void saveKeys(const Secret& keys)
{
    const QString name = "embedded Vault " + QUuid::createUuid().toString(QUuid::WithoutBraces);
    if (keychain::write(name, keys) && keychain::read(name) == keys) {
        writeFile(entryFile(), name.toUtf8());
    } else {
        writeFile(keyFile(), keys.reveal());
    }
}

Secret loadKeys()
{
    if (QFile::exists(keyFile())) {
        return Secret(readFile(keyFile()));
    }
    if (!QFile::exists(entryFile())) {
        throw Error("The embedded Vault cannot be unsealed.",
                    "Its key file " + keyFile() + " is gone, and no file keychain-entry is beside it. " +
                        "Its storage is untouched.",
                    "Restore either from a backup. " + howToGiveUp());
    }
    const QString name = readText(entryFile()).trimmed();
    if (auto keys = keychain::read(name)) {
        return std::move(*keys);
    }
    throw Error("The embedded Vault cannot be unsealed.",
                "Its keys are in the keychain, as \"" + name + "\", and cannot be read.",
                "Run hpcdeck in your desktop session, with the keychain unlocked.");
}

void requireStorage()
{
    if (!wasMade() && QFile::exists(firstStartMark())) {
        // A first start was cut short, and begins again.
        server::stop();
        QDir(server::storage()).removeRecursively();
    } else if (wasMade() && !hasStorage()) {
        // A server left running would answer that no secret exists.
        server::stop();
        throw storageIsMissing();
    }
}

void initialise()
{
    if (wasMade() || hasStorage()) {
        server::stop();
        throw storageIsMissing();
    }
    writeFile(firstStartMark(), "");
    const QJsonObject made = call({"PUT", "sys/init", {{"secret_shares", 1}, {"secret_threshold", 1}}});
    saveKeys(Secret(QString(made["keys"][0].toString() + ' ' + made["root_token"].toString())));
}

void mountSecrets(const Secret& token)
{
    if (!call({.path = "sys/mounts"}, token).contains("secret/")) {
        const QJsonObject kv2{{"type", "kv"}, {"options", QJsonObject{{"version", "2"}}}};
        call({"POST", "sys/mounts/secret", kv2}, token);
    }
    // A new mount refuses requests for a moment.
    for (const QDeadlineTimer deadline(10s); !deadline.hasExpired(); Progress().pause(20ms)) {
        if (sendToVault({.address = server::address()}, token, {{.path = "secret/config"}}).first().ok()) {
            break;
        }
    }
    writeFile(readyMark(), "");
}

} // namespace

Access open()
{
    const Lock turn = takeTurn();
    requireStorage();
    if (!server::isServing()) {
        server::start();
    }
    const QJsonObject status = call({.path = "sys/seal-status", .timeoutSeconds = 10});
    if (!status["initialized"].toBool()) {
        initialise();
    }

    const Secret keys = loadKeys();
    QFile::remove(firstStartMark());
    const QByteArrayView both = keys.reveal().trimmed();
    const qsizetype blank = both.indexOf(' ');
    Secret token(both.sliced(blank + 1).toByteArray());
    if (status["sealed"].toBool()) {
        const QByteArrayView unsealKey = both.first(std::max<qsizetype>(0, blank));
        call({"PUT", "sys/unseal", {{"key", QString::fromUtf8(unsealKey)}}});
    }
    if (!QFile::exists(readyMark())) {
        mountSecrets(token);
    }
    if (!QFile::exists(madeMark())) {
        writeFile(madeMark(), "");
    }
    return {server::address(), std::move(token)};
}

bool stop()
{
    const Lock turn = takeTurn();
    return server::stop();
}

QString address()
{
    return QFile::exists(server::storage()) && server::isServing() ? server::address() : QString();
}

Error notAnswering(const Error& cause)
{
    if (cause.kind() == Error::Kind::Cancelled) {
        return cause;
    }
    return {
        "The embedded Vault does not answer.", cause.cause(),
        "Run `hpcdeck vault stop`, and try again: it starts by itself, with all its secrets. Its log is " +
            server::logFile() + '.'};
}

QString program()
{
    const QString vault = findProgram("vault");
    return vault.isEmpty() ? findProgram("bao") : vault;
}

QString keyFile()
{
    return server::folder() + "/keys";
}

Secret keys()
{
    const Lock turn = takeTurn();
    if (wasMade() && !hasStorage()) {
        throw storageIsMissing();
    }
    return wasMade() ? loadKeys() : Secret();
}

void adoptKeys(const Secret& keys)
{
    const Lock turn = takeTurn();
    saveKeys(keys);
}

} // namespace hpcdeck::vault::embedded
