#include "services/vault/session.h"

#include "services/core/files.h"
#include "services/core/log.h"
#include "services/vault/cli_token.h"
#include "services/vault/embedded.h"

namespace hpcdeck::vault {
namespace {

QString addressInEnvironment()
{
    QString address = qEnvironmentVariable("VAULT_ADDR").trimmed();
    while (address.endsWith('/')) {
        address.chop(1);
    }
    return address;
}

// While VAULT_ADDR names another server, the tokens of the environment are that server's.
bool environmentIsFor(const VaultSettings& vault)
{
    return addressInEnvironment().isEmpty() || addressInEnvironment() == vault.address;
}

// Each VAULT_* variable that names a file or a folder.
constexpr std::array<std::pair<const char*, QString VaultSettings::*>, 4> fileVariables{{
    {"VAULT_CACERT", &VaultSettings::caCertificate},
    {"VAULT_CAPATH", &VaultSettings::caFolder},
    {"VAULT_CLIENT_CERT", &VaultSettings::clientCertificate},
    {"VAULT_CLIENT_KEY", &VaultSettings::clientKey},
}};

// Two thirds into a token's life, it is time to renew it.
QDeadlineTimer renewalTime(const QJsonValue& secondsToLive)
{
    return secondsToLive.toInteger() > 0 ? QDeadlineTimer(secondsToLive.toInteger() * 1000 * 2 / 3)
                                         : QDeadlineTimer::Forever;
}

// Vault answers 403 to a bad token and to a policy's denial alike; only its text tells them apart.
bool saysTokenIsInvalid(const VaultReply& reply)
{
    return reply.status == 403 &&
           (reply.errors().contains("invalid token") || reply.errors().contains("bad token"));
}

} // namespace

VaultSettings withVaultEnvironment(VaultSettings stored)
{
    if (const QString address = addressInEnvironment(); !address.isEmpty() && address != stored.address) {
        // A login stored for another server must not be offered to this one.
        if (!stored.isEmbedded()) {
            stored = {.allowHttp = stored.allowHttp};
        }
        stored.address = address;
    }
    if (stored.isEmbedded()) {
        return {};
    }
    stored.nameSpace = qEnvironmentVariable("VAULT_NAMESPACE", stored.nameSpace);
    stored.serverName = qEnvironmentVariable("VAULT_TLS_SERVER_NAME", stored.serverName);
    for (const auto& [variable, setting] : fileVariables) {
        if (!qEnvironmentVariableIsEmpty(variable)) {
            stored.*setting = QFileInfo(qEnvironmentVariable(variable)).absoluteFilePath();
        }
    }
    return stored;
}

VaultSession::~VaultSession()
{
    // Any other token is the operator's.
    if (!m_login || m_settings.login == "token") {
        return;
    }
    try {
        sendToVault(m_settings, m_login->token,
                    {{.method = "POST", .path = "auth/token/revoke-self", .timeoutSeconds = 3}});
    } catch (const Error& error) {
        qCDebug(logs::vault) << "the token was not revoked:" << error.cause();
    }
}

QList<VaultReply> VaultSession::send(const QList<VaultRequest>& requests, const Progress& progress)
{
    const auto hasExpired = [](const Login& used, const QList<VaultReply>& replies) {
        if (std::any_of(replies.begin(), replies.end(), saysTokenIsInvalid)) {
            return true;
        }
        const bool denied = std::any_of(replies.begin(), replies.end(),
                                        [](const VaultReply& reply) { return reply.status == 403; });
        if (!denied || !used.canLookItselfUp) {
            return false;
        }
        const VaultRequest lookUp{.path = "auth/token/lookup-self"};
        return !sendToVault(used.server, used.token, {lookUp}).first().ok();
    };

    SharedLogin used = login();
    try {
        QList<VaultReply> replies = sendToVault(used->server, used->token, requests, progress);
        if (!hasExpired(*used, replies)) {
            return replies;
        }
    } catch (const Error& error) {
        // The embedded Vault may have been stopped or sealed, which opening it again fixes.
        if (!m_settings.isEmbedded() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
    }
    used = login(used);
    try {
        return sendToVault(used->server, used->token, requests, progress);
    } catch (const Error& error) {
        if (m_settings.isEmbedded()) {
            throw embedded::notAnswering(error);
        }
        throw;
    }
}

void VaultSession::exportTo(QProcessEnvironment& environment)
{
    // The child gets a token with as much life as it can have, and a server that is known to answer.
    if (const SharedLogin held = login(); held->renewable || m_settings.isEmbedded()) {
        const std::scoped_lock lock(m_mutex);
        m_login = m_settings.isEmbedded() ? nullptr : renewed(*held);
    }
    const SharedLogin used = login();

    for (const QString& name : environment.keys()) {
        if (name.startsWith("VAULT_") || name.startsWith("BAO_")) {
            environment.remove(name);
        }
    }
    environment.insert("VAULT_ADDR", used->server.address);
    environment.insert("VAULT_TOKEN", QString::fromUtf8(used->token.reveal()));
    if (!m_settings.nameSpace.isEmpty()) {
        environment.insert("VAULT_NAMESPACE", m_settings.nameSpace);
    }
    if (!m_settings.serverName.isEmpty()) {
        environment.insert("VAULT_TLS_SERVER_NAME", m_settings.serverName);
    }
    for (const auto& [variable, setting] : fileVariables) {
        if (!(m_settings.*setting).isEmpty()) {
            environment.insert(variable, m_settings.*setting);
        }
    }
}

void VaultSession::renewIfDue()
{
    const std::scoped_lock lock(m_mutex);
    if (m_login && m_login->renewable && m_login->stale.hasExpired()) {
        m_login = renewed(*m_login);
    }
}

QDeadlineTimer VaultSession::fixedEnd()
{
    return login()->end;
}

VaultSession::SharedLogin VaultSession::login(const SharedLogin& failed)
{
    const std::scoped_lock lock(m_mutex);
    if (m_login == failed ||
        (m_login && m_settings.isEmbedded() && embedded::address() != m_login->server.address)) {
        m_login = nullptr;
    }
    if (m_login && m_login->stale.hasExpired()) {
        m_login = m_login->renewable ? renewed(*m_login) : nullptr;
    }
    if (!m_login) {
        m_login = logIn();
    }
    return m_login;
}

VaultSession::SharedLogin VaultSession::renewed(const Login& old) const
{
    const VaultReply reply = sendToVault(m_settings, old.token, {{"POST", "auth/token/renew-self"}}).first();
    // A warning says that the token has reached its greatest age.
    if (!reply.ok() || reply.body["warnings"].isArray()) {
        return nullptr;
    }
    return std::make_shared<Login>(Login{m_settings, old.token.copy(), old.canLookItselfUp, true,
                                         renewalTime(reply.body["auth"]["lease_duration"])});
}

VaultSession::SharedLogin VaultSession::logIn() const
{
    qCDebug(logs::vault) << "logging in to" << m_settings.title() << "by" << m_settings.login;
    if (m_settings.isEmbedded()) {
        embedded::Access access = embedded::open();
        return std::make_shared<Login>(Login{{.address = access.address}, std::move(access.token)});
    }

    Secret token = m_settings.login == "token" ? findToken() : newToken();
    const VaultReply self = sendToVault(m_settings, token, {{.path = "auth/token/lookup-self"}}).first();
    // A proxy that logs in by itself needs none.
    if (token.isEmpty() && !self.ok()) {
        throw noToken();
    }
    if (saysTokenIsInvalid(self)) {
        throw expired();
    }
    if (token.isEmpty()) {
        return std::make_shared<Login>(Login{m_settings});
    }
    Login made{m_settings, std::move(token), self.ok(), self.data()["renewable"].toBool(),
               renewalTime(self.data()["ttl"])};
    if (const qint64 seconds = self.data().value("ttl").toInteger(); !made.renewable && seconds > 0) {
        made.end = QDeadlineTimer(seconds * 1000);
    }
    return std::make_shared<Login>(std::move(made));
}

VaultRequest VaultSession::loginRequest() const
{
    const QString path = "auth/" + m_settings.mountOfLogin() + "/login";
    if (m_settings.login == "kubernetes") {
        return {"POST",
                path,
                {{"role", m_settings.role}, {"jwt", readText(m_settings.serviceAccountFile()).trimmed()}}};
    }
    const QString secretId = m_settings.secretFile.isEmpty() ? qEnvironmentVariable("VAULT_SECRET_ID")
                                                             : readText(m_settings.secretFile);
    return {"POST", path, {{"role_id", m_settings.role}, {"secret_id", secretId.trimmed()}}};
}

Secret VaultSession::newToken() const
{
    const VaultReply reply = sendToVault(m_settings, {}, {loginRequest()}).first();
    if (!reply.ok()) {
        throw Error(m_settings.title() + " refused the " + m_settings.login + " login.", reply.errors(),
                    "Check the settings vault.role, vault.secret_file and vault.login_mount.",
                    Error::Kind::Refused);
    }
    return Secret(reply.body["auth"]["client_token"].toString());
}

Secret VaultSession::findToken() const
{
    if (!m_settings.secretFile.isEmpty()) {
        return Secret(readText(m_settings.secretFile).trimmed());
    }
    return environmentIsFor(m_settings) ? tokenOfVaultProgram(m_settings.address) : Secret();
}

Error VaultSession::noToken() const
{
    const QString what = "There is no token for " + m_settings.title() + '.';
    if (environmentIsFor(m_settings)) {
        return {what, {}, "Run `vault login`, or set VAULT_TOKEN.", Error::Kind::Refused};
    }
    return {what, "VAULT_ADDR names another server, whose token is not sent to this one.",
            "Set VAULT_ADDR=" + m_settings.address + " and log in there.", Error::Kind::Refused};
}

Error VaultSession::expired() const
{
    return {"The token for " + m_settings.title() + " has expired or is not valid.",
            {},
            "Run `vault login`, or set a new VAULT_TOKEN.",
            Error::Kind::Refused};
}

QDateTime VaultSession::endOfGivenToken()
{
    if (m_settings.isEmbedded() || m_settings.login != "token") {
        return {};
    }
    const std::scoped_lock lock(m_mutex);
    if (!m_nextLookAtToken.hasExpired()) {
        return m_givenTokenEnds;
    }
    m_nextLookAtToken.setRemainingTime(std::chrono::minutes(3));
    // Not the token in use: the operator may have put a new one in its file since.
    const Secret token = findToken();
    const VaultReply self = sendToVault(m_settings, token, {{.path = "auth/token/lookup-self"}}).first();
    qint64 seconds = self.data().value("ttl").toInteger();
    if (self.data().value("renewable").toBool()) {
        const VaultReply reply = sendToVault(m_settings, token, {{"POST", "auth/token/renew-self"}}).first();
        const bool isAtGreatestAge = reply.body["warnings"].isArray();
        seconds = isAtGreatestAge ? reply.body["auth"]["lease_duration"].toInteger() : 0;
    }
    m_givenTokenEnds = seconds > 0 ? QDateTime::currentDateTimeUtc().addSecs(seconds) : QDateTime();
    if (const qint64 longest = self.data().value("explicit_max_ttl").toInteger();
        longest > 0 && seconds == 0) {
        m_givenTokenEnds =
            QDateTime::fromSecsSinceEpoch(self.data().value("creation_time").toInteger() + longest);
    }
    return m_givenTokenEnds;
}

} // namespace hpcdeck::vault
