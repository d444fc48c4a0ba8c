#include "services/vault/requests.h"

#include "services/core/files.h"
#include "services/core/http.h"
#include "services/core/log.h"

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QSslKey>

namespace hpcdeck::vault {
namespace {

constexpr int mostAtOnce = 48;
constexpr int mostRedirects = 3;
constexpr int mostThrottles = 30;
constexpr int mostRetries = 2;

QUrl checkedAddress(const VaultSettings& vault)
{
    QUrl url(vault.address, QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "https" && url.scheme() != "http")) {
        throw Error::input('"' + vault.address + "\" is not a Vault address.", {},
                           "Write it like https://vault.example.org:8200.");
    }
    if (url.scheme() == "http" && !http::isLoopback(url) && !vault.allowHttp) {
        throw Error("Plain HTTP to " + vault.address + " is refused.",
                    "That would send the token and secrets unencrypted.",
                    "Use https. To accept the risk, run `hpcdeck set vault.allow_http true`.",
                    Error::Kind::Refused);
    }
    return url;
}

QList<QSslCertificate> certificatesUnder(const QString& folder)
{
    QList<QSslCertificate> found;
    for (QDirIterator files(folder, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        found << QSslCertificate::fromData(readFile(files.next()));
    }
    if (found.isEmpty()) {
        throw Error::input(folder + " holds no certificate.", {},
                           "Let VAULT_CAPATH name a folder of files in PEM format.");
    }
    return found;
}

http::Tls tlsFor(const VaultSettings& vault)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    const auto certificates = [](const QString& path) {
        QList<QSslCertificate> found = QSslCertificate::fromData(readFile(path));
        if (found.isEmpty()) {
            throw Error::input(path + " holds no certificate.", {}, "Give a file in PEM format.");
        }
        return found;
    };
    if (!vault.caCertificate.isEmpty()) {
        tls.setCaCertificates(certificates(vault.caCertificate));
    } else if (!vault.caFolder.isEmpty()) {
        tls.setCaCertificates(certificatesUnder(vault.caFolder));
    }
    if (!vault.clientCertificate.isEmpty()) {
        tls.setLocalCertificateChain(certificates(vault.clientCertificate));
        const Secret pem(readFile(vault.clientKey.isEmpty() ? vault.clientCertificate : vault.clientKey));
        const QByteArray bytes = QByteArray::fromRawData(pem.reveal().data(), pem.reveal().size());
        const QSslKey rsa(bytes, QSsl::Rsa);
        tls.setPrivateKey(rsa.isNull() ? QSslKey(bytes, QSsl::Ec) : rsa);
        if (tls.privateKey().isNull()) {
            throw Error::input("The client key for Vault cannot be read.", {},
                               "Give an RSA or EC key in PEM format, with no passphrase.");
        }
    }
    const QStringList terms{vault.caCertificate, vault.caFolder, vault.serverName, vault.clientCertificate};
    return {tls, vault.serverName, terms.join('\n')};
}

class Exchange {
public:
    Exchange(const VaultSettings& vault, const Secret& token, const QList<VaultRequest>& requests)
        : m_vault(vault), m_token(token), m_requests(requests), m_address(checkedAddress(vault)),
          m_replies(requests.size())
    {
        const QByteArray base =
            m_address.toEncoded(QUrl::StripTrailingSlash | QUrl::RemoveQuery | QUrl::RemoveFragment) + "/v1/";
        for (qsizetype index = 0; index < requests.size(); ++index) {
            const QByteArray query = requests[index].method == "LIST" ? "?list=true" : "";
            m_queue << Attempt{
                index, QUrl::fromEncoded(base + QUrl::toPercentEncoding(requests[index].path, "/") + query)};
        }
    }

    QList<VaultReply> complete(const Progress& progress)
    {
        while (!m_queue.isEmpty()) {
            const QList<Attempt> batch = m_queue.mid(0, m_window);
            m_queue.remove(0, batch.size());
            QList<http::Request> requests;
            for (const Attempt& attempt : batch) {
                requests << requestFor(attempt);
            }
            QList<http::Reply> replies = http::sendAll(requests, progress);
            for (qsizetype index = 0; index < batch.size(); ++index) {
                receive(replies[index], batch[index]);
            }
            if (m_pause.count() > 0) {
                m_window = std::max(1, m_window / 2);
                progress.pause(std::exchange(m_pause, {}));
            }
        }
        return m_replies;
    }

private:
    struct Attempt {
        qsizetype index = 0;
        QUrl url;
        int redirects = 0;
        int throttles = 0;
        int retries = 0;
    };

    http::Request requestFor(const Attempt& attempt)
    {
        const VaultRequest& asked = m_requests[attempt.index];
        http::Request request{.url = attempt.url,
                              .headers = {{"Accept-Encoding", "identity"},
                                          {"X-Vault-Request", "true"},
                                          {"X-Vault-Token", m_token.reveal().toByteArray()},
                                          {"X-Vault-Namespace", m_vault.nameSpace.toUtf8()},
                                          {"X-Vault-Wrap-TTL", asked.wrapFor.toUtf8()}},
                              .limit = std::chrono::seconds(asked.timeoutSeconds)};
        if (attempt.url.scheme() == "https") {
            request.tls = m_tls ? *m_tls : m_tls.emplace(tlsFor(m_vault));
        }
        if (!asked.onlyReads()) {
            request.method = asked.method;
            request.headers["Content-Type"] = "application/json";
            request.body = QJsonDocument(asked.body).toJson(QJsonDocument::Compact);
        }
        return request;
    }

    void tryAgain(const Attempt& attempt, std::chrono::milliseconds after = {})
    {
        m_queue.prepend(attempt);
        m_pause = std::max(m_pause, after);
    }

    void receive(http::Reply& reply, Attempt attempt)
    {
        const int status = reply.status;
        qCDebug(logs::vault) << m_requests[attempt.index].method.constData()
                             << attempt.url.toString(QUrl::RemoveUserInfo) << "status" << status;
        if (status == 0) {
            throw unreachable(reply, attempt.url);
        }
        if (status >= 300 && status < 400) {
            attempt.url =
                checkedRedirect(attempt, attempt.url.resolved(QUrl::fromEncoded(reply.headers["location"])));
            ++attempt.redirects;
            tryAgain(attempt);
            return;
        }
        if (status == 429 && ++attempt.throttles <= mostThrottles) {
            tryAgain(attempt, std::chrono::seconds(std::clamp(reply.headers["retry-after"].toInt(), 1, 60)));
            return;
        }

        const QJsonDocument json = QJsonDocument::fromJson(reply.body);
        const VaultReply& answer = m_replies[attempt.index] = {status, json.object()};
        wipe(reply.body);
        // Vault has no code for this: a standby without an active server answers 503 too.
        if (status == 503 && answer.errors().contains("sealed")) {
            throw Error("Vault at " + m_vault.address + " is sealed.", {},
                        "Unseal it with `vault operator unseal`, then try again.");
        }
        if (status != 429 && answer.mayPass() && m_requests[attempt.index].onlyReads() &&
            ++attempt.retries <= mostRetries) {
            tryAgain(attempt, attempt.retries * std::chrono::milliseconds(400));
            return;
        }
        if (!json.isObject() && status != 204) {
            throw notFromVault(status);
        }
    }

    Error notFromVault(int status) const
    {
        const QString why = QString("It sent HTTP status %1 and no JSON.").arg(status);
        if (VaultReply{status}.mayPass()) {
            return {"A proxy or balancer at " + m_vault.address + " cannot reach Vault.", why,
                    "See whether the servers behind it are up, then try again."};
        }
        return {m_vault.address + " does not answer as Vault does.", why,
                "Check the address, and whether it should start with https."};
    }

    QUrl checkedRedirect(const Attempt& attempt, const QUrl& target) const
    {
        const bool sameServer =
            target.scheme() == m_address.scheme() && target.authority() == m_address.authority();
        if (attempt.redirects < mostRedirects && (target.scheme() == "https" || sameServer)) {
            return target;
        }
        const QString active = target.toString(QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveUserInfo);
        const QString fault = attempt.redirects < mostRedirects
                                  ? "which TLS cannot verify, so the token was not sent there."
                                  : "again and again.";
        throw Error("Vault at " + m_vault.address + " is a standby.",
                    "It redirects to " + active + ", " + fault,
                    "Use the active server's address, or have Vault advertise an https one.");
    }

    Error unreachable(const http::Reply& reply, const QUrl& url) const
    {
        const QString address = url.toString(QUrl::RemovePath | QUrl::RemoveQuery);
        if (reply.error == QNetworkReply::SslHandshakeFailedError) {
            return {"The TLS certificate of Vault at " + address + " cannot be verified.",
                    reply.errorText + '.',
                    "If it comes from a private or unknown CA, name that CA's certificate in VAULT_CACERT or "
                    "the setting vault.ca_cert.",
                    Error::Kind::Refused};
        }
        const QString what = "Vault at " + address + " cannot be reached.";
        if (reply.error == QNetworkReply::OperationCanceledError) {
            return {what, "Its answer came too late, or was too large.",
                    "Check the server and the way to it, then try again."};
        }
        // Qt has no code for a server's demand of a client certificate.
        if (reply.errorText.contains("certificate")) {
            return {what, reply.errorText + '.',
                    "It may want a client certificate: set VAULT_CLIENT_CERT and VAULT_CLIENT_KEY."};
        }
        return {what, reply.errorText + '.',
                "Start it, or correct VAULT_ADDR. With no Vault set, hpcdeck uses its embedded one."};
    }

    const VaultSettings& m_vault;
    const Secret& m_token;
    const QList<VaultRequest>& m_requests;
    QUrl m_address;
    std::optional<http::Tls> m_tls;
    QList<Attempt> m_queue;
    QList<VaultReply> m_replies;
    int m_window = mostAtOnce;
    std::chrono::milliseconds m_pause{};
};

} // namespace

QString VaultReply::errors() const
{
    const QString text = body["errors"].toVariant().toStringList().join("; ").simplified();
    return text.isEmpty() ? QString("HTTP status %1").arg(status) : text;
}

QList<VaultReply> sendToVault(const VaultSettings& vault, const Secret& token,
                              const QList<VaultRequest>& requests, const Progress& progress)
{
    return Exchange(vault, token, requests).complete(progress);
}

} // namespace hpcdeck::vault
