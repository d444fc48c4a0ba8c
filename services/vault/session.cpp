#include "services/vault/session.h"

#include "services/core/files.h"
#include "services/vault/embedded.h"

#include <QDir>

namespace hpcdeck {
namespace {

QString addressInEnvironment()
{
    QString address = qEnvironmentVariable("VAULT_ADDR").trimmed();
    while (address.endsWith('/')) {
        address.chop(1);
    }
    return address;
}

// Each VAULT_* variable that mirrors a setting.
constexpr std::array<std::pair<const char*, QString VaultSettings::*>, 3> fileVariables{{
    {"VAULT_CACERT", &VaultSettings::caCertificate},
    {"VAULT_CLIENT_CERT", &VaultSettings::clientCertificate},
    {"VAULT_CLIENT_KEY", &VaultSettings::clientKey},
}};

// Two thirds into a token's life, it is time to renew it.
QDeadlineTimer renewalTime(const QJsonValue& secondsToLive)
{
    return secondsToLive.toInteger() > 0 ? QDeadlineTimer(secondsToLive.toInteger() * 1000 * 2 / 3) : QDeadlineTimer::Forever;
}

bool saysTokenIsInvalid(const VaultReply& reply)
{
    return reply.status == 403 && (reply.errors().contains("invalid token") || reply.errors().contains("bad token"));
}

} // namespace

VaultSettings withVaultEnvironment(VaultSettings stored)
{
    if (const QString address = addressInEnvironment(); !address.isEmpty() && address != stored.address) {
        // A login stored for another server must not be offered to this one.
        stored = stored.isEmbedded() ? stored : VaultSettings{.allowHttp = stored.allowHttp};
        stored.address = address;
    }
    if (stored.isEmbedded()) {
        return {};
    }
    stored.nameSpace = qEnvironmentVariable("VAULT_NAMESPACE", stored.nameSpace);
    for (const auto& [variable, setting] : fileVariables) {
        if (!qEnvironmentVariableIsEmpty(variable)) {
            stored.*setting = QFileInfo(qEnvironmentVariable(variable)).absoluteFilePath();
        }
    }
    return stored;
}

QList<VaultReply> VaultSession::send(const QList<VaultRequest>& requests, const Progress& progress)
{
    const auto hasExpired = [](const Login& used, const QList<VaultReply>& replies) {
        const bool denied = std::any_of(replies.begin(), replies.end(), [](const VaultReply& reply) { return reply.status == 403; });
        return std::any_of(replies.begin(), replies.end(), saysTokenIsInvalid) ||
               (denied && used.canLookItselfUp && !sendToVault(used.server, used.token, {{.path = "auth/token/lookup-self"}}).first().ok());
    };

    SharedLogin used = login();
    try {
        QList<VaultReply> replies = sendToVault(used->server, used->token, requests, progress);
        if (!hasExpired(*used, replies)) {
            return replies;
        }
    } catch (const Error& error) {
        // The embedded Vault may have been stopped or sealed, which opening it again mends.
        if (!m_settings.isEmbedded() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
    }
    used = login(used);
    return sendToVault(used->server, used->token, requests, progress);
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
    for (const auto& [variable, setting] : fileVariables) {
        if (!(m_settings.*setting).isEmpty()) {
            environment.insert(variable, m_settings.*setting);
        }
    }
}

VaultSession::SharedLogin VaultSession::login(const SharedLogin& failed)
{
    const std::scoped_lock lock(m_mutex);
    if (m_login == failed || (m_login && m_settings.isEmbedded() && embeddedVault::address() != m_login->server.address)) {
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
    return std::make_shared<Login>(
        Login{m_settings, old.token.copy(), old.canLookItselfUp, true, renewalTime(reply.body["auth"]["lease_duration"])});
}

VaultSession::SharedLogin VaultSession::logIn() const
{
    if (m_settings.isEmbedded()) {
        embeddedVault::Access access = embeddedVault::open();
        return std::make_shared<Login>(Login{{.address = access.address}, std::move(access.token)});
    }

    Secret token = m_settings.login == "token" ? findToken() : Secret();
    if (token.isEmpty()) {
        const VaultReply reply = sendToVault(m_settings, {}, {loginRequest()}).first();
        if (!reply.ok()) {
            throw Error(m_settings.title() + " refused the " + m_settings.login + " login.", reply.errors(),
                        "Check the settings vault.role, vault.secret_file and vault.login_mount.", Error::Kind::Refused);
        }
        token = Secret(reply.body["auth"]["client_token"].toString());
    }

    const VaultReply self = sendToVault(m_settings, token, {{.path = "auth/token/lookup-self"}}).first();
    if (saysTokenIsInvalid(self)) {
        throw expired();
    }
    return std::make_shared<Login>(
        Login{m_settings, std::move(token), self.ok(), self.data()["renewable"].toBool(), renewalTime(self.data()["ttl"])});
}

VaultRequest VaultSession::loginRequest() const
{
    const QString path = "auth/" + m_settings.mountOfLogin() + "/login";
    if (m_settings.login == "kubernetes") {
        return {"POST", path, {{"role", m_settings.role}, {"jwt", readText(m_settings.serviceAccountFile()).trimmed()}}};
    }
    const QString secretId = m_settings.secretFile.isEmpty() ? qEnvironmentVariable("VAULT_SECRET_ID") : readText(m_settings.secretFile);
    return {"POST", path, {{"role_id", m_settings.role}, {"secret_id", secretId.trimmed()}}};
}

Secret VaultSession::findToken() const
{
    // While VAULT_ADDR names another server, the tokens of the environment are that server's.
    const bool environmentIsOurs = addressInEnvironment().isEmpty() || addressInEnvironment() == m_settings.address;
    const QString helperFile = QDir::homePath() + "/.vault-token";
    QString token;
    if (!m_settings.secretFile.isEmpty()) {
        token = readText(m_settings.secretFile);
    } else if (environmentIsOurs) {
        token = qEnvironmentVariable("VAULT_TOKEN");
        token = token.isEmpty() && QFile::exists(helperFile) ? readText(helperFile) : token;
    }
    if (token.trimmed().isEmpty()) {
        // An absent or sealed server is the greater news.
        sendToVault(m_settings, {}, {{.path = "sys/internal/ui/mounts"}});
        throw Error("There is no token for " + m_settings.title() + '.',
                    environmentIsOurs ? QString() : "VAULT_ADDR names another server, whose token is not sent to this one.",
                    environmentIsOurs ? "Run `vault login`, or set VAULT_TOKEN."
                                      : "Set VAULT_ADDR=" + m_settings.address + " and log in there.",
                    Error::Kind::Refused);
    }
    return Secret(std::move(token).trimmed());
}

Error VaultSession::expired() const
{
    return {"The token for " + m_settings.title() + " has expired or is not valid.",
            {},
            "Run `vault login`, or set a new VAULT_TOKEN.",
            Error::Kind::Refused};
}

} // namespace hpcdeck
