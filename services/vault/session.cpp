#include "services/vault/session.h"

#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/text.h"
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

// Vault answers 403 to a bad token and to a policy's denial alike. Its text may tell them apart, but
// OpenBao's does not.
bool saysTokenIsInvalid(const VaultReply& reply)
{
    return reply.status == 403 &&
           (reply.errors().contains("invalid token") || reply.errors().contains("bad token"));
}

// Any valid token may list its mounts, whatever its policies are.
bool isRejected(const VaultSettings& vault, const Secret& token)
{
    return sendToVault(vault, token, {{.path = "sys/internal/ui/mounts"}}).first().status == 403;
}

// A fault that may pass says nothing about the token, so it is thrown.
VaultReply askAboutToken(const VaultSettings& vault, const Secret& token, const VaultRequest& request)
{
    VaultReply reply = sendToVault(vault, token, {request}).first();
    if (reply.mayPass()) {
        throw Error(capitalised(vault.title()) + " cannot look up or renew the token now.", reply.errors(),
                    "See whether it has an active server, then try again.");
    }
    return reply;
}

VaultReply lookUpToken(const VaultSettings& vault, const Secret& token)
{
    return askAboutToken(vault, token, {.path = "auth/token/lookup-self"});
}

VaultReply renewToken(const VaultSettings& vault, const Secret& token, const QJsonObject& body = {})
{
    return askAboutToken(vault, token, {"POST", "auth/token/renew-self", body});
}

// A renewal's warning says that Vault has cut it short.
bool isAtGreatestAge(const VaultReply& renewal)
{
    return renewal.body["warnings"].isArray();
}

// Invalid where the token has no limit of its own. Its role or mount may still have one.
QDateTime explicitEndOf(const VaultReply& self)
{
    const qint64 longest = self.data().value("explicit_max_ttl").toInteger();
    const qint64 created = self.data().value("creation_time").toInteger();
    return longest > 0 ? QDateTime::fromSecsSinceEpoch(created + longest) : QDateTime();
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
        return denied && !used.token.isEmpty() && isRejected(used.server, used.token);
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

QDeadlineTimer VaultSession::fixedEnd(std::chrono::seconds within)
{
    const SharedLogin held = login();
    if (!held->renewable) {
        return held->end;
    }
    const VaultReply self = lookUpToken(m_settings, held->token);
    const std::chrono::seconds left(self.data().value("ttl").toInteger());
    if (!self.ok() || left >= within) {
        return QDeadlineTimer::Forever;
    }
    // Only asking for that much shows the limit of its role or mount.
    const QJsonObject wanted{{"increment", static_cast<qint64>(within.count())}};
    const VaultReply renewal =
        sendToVault(m_settings, held->token, {{"POST", "auth/token/renew-self", wanted}}).first();
    if (isAtGreatestAge(renewal)) {
        return {std::chrono::seconds(renewal.body["auth"]["lease_duration"].toInteger())};
    }
    if (!renewal.ok() && !renewal.mayPass()) {
        return {left};
    }
    const QDateTime end = explicitEndOf(self);
    return end.isValid() ? QDeadlineTimer(std::max<qint64>(0, QDateTime::currentDateTimeUtc().msecsTo(end)))
                         : QDeadlineTimer(QDeadlineTimer::Forever);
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
    QDeadlineTimer stale(std::chrono::seconds(1));
    try {
        const VaultReply reply = renewToken(m_settings, old.token);
        if (!reply.ok() || isAtGreatestAge(reply)) {
            return nullptr;
        }
        stale = renewalTime(reply.body["auth"]["lease_duration"]);
    } catch (const Error& error) {
        // The token has a third of its life left, in which Vault may come back.
        qCDebug(logs::vault) << "the token was not renewed:" << error.cause();
    }
    return std::make_shared<Login>(Login{m_settings, old.token.copy(), true, stale});
}

VaultSession::SharedLogin VaultSession::logIn() const
{
    qCDebug(logs::vault) << "logging in to" << m_settings.title() << "by" << m_settings.login;
    if (m_settings.isEmbedded()) {
        embedded::Access access = embedded::open();
        return std::make_shared<Login>(Login{{.address = access.address}, std::move(access.token)});
    }

    Secret token = m_settings.login == "token" ? findToken() : newToken();
    const VaultReply self = lookUpToken(m_settings, token);
    // A proxy that logs in by itself needs none.
    if (token.isEmpty() && !self.ok()) {
        throw noToken();
    }
    if (saysTokenIsInvalid(self) || (self.status == 403 && isRejected(m_settings, token))) {
        throw expired();
    }
    if (token.isEmpty()) {
        return std::make_shared<Login>(Login{m_settings});
    }
    Login made{m_settings, std::move(token), self.data()["renewable"].toBool(),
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
    const VaultReply self = lookUpToken(m_settings, token);
    qint64 seconds = self.data().value("ttl").toInteger();
    if (self.data().value("renewable").toBool()) {
        const VaultReply reply = renewToken(m_settings, token);
        seconds = isAtGreatestAge(reply) ? reply.body["auth"]["lease_duration"].toInteger() : 0;
    }
    m_givenTokenEnds = seconds > 0 ? QDateTime::currentDateTimeUtc().addSecs(seconds) : explicitEndOf(self);
    return m_givenTokenEnds;
}

} // namespace hpcdeck::vault
