#include "services/vault/http.h"

#include "services/core/files.h"
#include "services/core/log.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QEventLoop>
#include <QHostAddress>
#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QSslKey>
#include <QThreadStorage>
#include <QTimer>

#include <deque>
#include <mutex>

namespace hpcdeck::vault {
namespace {

constexpr int mostInFlight = 12;
constexpr int mostRedirects = 3;
constexpr int mostThrottles = 30;
constexpr int mostRetries = 2;
constexpr qint64 largestReply = 64 << 20;

bool isLoopback(const QUrl& url)
{
    return url.host() == "localhost" || QHostAddress(url.host()).isLoopback();
}

QUrl checkedAddress(const VaultSettings& vault)
{
    QUrl url(vault.address, QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "https" && url.scheme() != "http")) {
        throw Error::input('"' + vault.address + "\" is not a Vault address.", {},
                           "Write it like https://vault.example.org:8200.");
    }
    if (url.scheme() == "http" && !isLoopback(url) && !vault.allowHttp) {
        throw Error("Plain HTTP to " + vault.address + " is refused.",
                    "It would send the token and secrets in clear.",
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

QSslConfiguration tlsFor(const VaultSettings& vault)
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
    return tls;
}

// This thread's connections. Those made under other TLS settings are dropped, so that none is trusted on
// another's terms.
QNetworkAccessManager& networkFor(const VaultSettings& vault, const QUrl& address)
{
    static QThreadStorage<QNetworkAccessManager*> threads;
    // Closing TLS takes Qt's plugin, which goes with the application.
    static std::once_flag once;
    std::call_once(once, [] { qAddPostRoutine([] { threads.setLocalData(nullptr); }); });
    const QString terms = QStringList{address.host(), vault.caCertificate, vault.caFolder, vault.serverName,
                                      vault.clientCertificate}
                              .join('\n');
    if (!threads.hasLocalData() || threads.localData()->objectName() != terms) {
        threads.setLocalData(new QNetworkAccessManager);
        threads.localData()->setObjectName(terms);
        threads.localData()->setProxy(isLoopback(address) ? QNetworkProxy::NoProxy
                                                          : QNetworkProxy::DefaultProxy);
    }
    return *threads.localData();
}

class Exchange {
public:
    Exchange(const VaultSettings& vault, const Secret& token, const QList<VaultRequest>& requests)
        : m_vault(vault), m_token(token), m_requests(requests), m_address(checkedAddress(vault)),
          m_network(networkFor(vault, m_address)), m_replies(requests.size()), m_left(requests.size())
    {
        const QByteArray base =
            m_address.toEncoded(QUrl::StripTrailingSlash | QUrl::RemoveQuery | QUrl::RemoveFragment) + "/v1/";
        for (qsizetype index = 0; index < requests.size(); ++index) {
            const QByteArray query = requests[index].method == "LIST" ? "?list=true" : "";
            m_queue.push_back(
                {index,
                 QUrl::fromEncoded(base + QUrl::toPercentEncoding(requests[index].path, "/") + query)});
        }
        m_pause.setSingleShot(true);
        m_pause.callOnTimeout([this] { guarded([this] { sendMore(); }); });
    }

    QList<VaultReply> complete(const Progress& progress)
    {
        QTimer cancellation;
        cancellation.callOnTimeout([&] { guarded([&] { progress.throwIfCancelled(); }); });
        cancellation.start(50);
        sendMore();
        if (m_left > 0) {
            m_loop.exec();
        }
        if (m_failure) {
            std::rethrow_exception(m_failure);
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

    // An exception must not pass through Qt's event loop.
    void guarded(const std::function<void()>& work)
    {
        try {
            work();
        } catch (const Error&) {
            if (!m_failure) {
                m_failure = std::current_exception();
            }
            m_loop.quit();
        }
    }

    void sendMore()
    {
        while (!m_queue.empty() && m_inFlight < m_window && !m_pause.isActive()) {
            send(m_queue.front());
            m_queue.pop_front();
        }
    }

    void send(const Attempt& attempt)
    {
        const VaultRequest& request = m_requests[attempt.index];
        QNetworkRequest http(attempt.url);
        http.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
        http.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
        http.setTransferTimeout(request.timeoutSeconds * 1000);
        http.setRawHeader("Accept-Encoding", "identity");
        http.setRawHeader("X-Vault-Request", "true");
        http.setPeerVerifyName(m_vault.serverName);
        for (const auto& [name, value] :
             {std::pair<QByteArray, QByteArray>{"X-Vault-Token", m_token.reveal().toByteArray()},
              {"X-Vault-Namespace", m_vault.nameSpace.toUtf8()},
              {"X-Vault-Wrap-TTL", request.wrapFor.toUtf8()}}) {
            if (!value.isEmpty()) {
                http.setRawHeader(name, value);
            }
        }
        if (attempt.url.scheme() == "https") {
            http.setSslConfiguration(m_tls ? *m_tls : m_tls.emplace(tlsFor(m_vault)));
        }

        QNetworkReply* reply = nullptr;
        if (request.onlyReads()) {
            reply = m_network.get(http);
        } else {
            http.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
            reply = m_network.sendCustomRequest(http, request.method,
                                                QJsonDocument(request.body).toJson(QJsonDocument::Compact));
        }
        reply->setParent(&m_owner);
        ++m_inFlight;
        QObject::connect(reply, &QNetworkReply::downloadProgress, &m_owner, [reply](qint64 received) {
            if (received > largestReply) {
                reply->abort();
            }
        });
        QObject::connect(reply, &QNetworkReply::finished, &m_owner, [this, reply, attempt] {
            reply->deleteLater();
            --m_inFlight;
            guarded([&] {
                receive(*reply, attempt);
                sendMore();
            });
        });
    }

    void receive(QNetworkReply& reply, Attempt attempt)
    {
        const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
        qCDebug(logs::vault) << m_requests[attempt.index].method.constData()
                             << attempt.url.toString(QUrl::RemoveUserInfo) << "status" << status;
        if (status == 0 ||
            (reply.error() != QNetworkReply::NoError && reply.error() < QNetworkReply::ContentAccessDenied)) {
            throw unreachable(reply);
        }
        if (status >= 300 && status < 400) {
            attempt.url = checkedRedirect(
                attempt, attempt.url.resolved(QUrl::fromEncoded(reply.rawHeader("Location"))));
            ++attempt.redirects;
            m_queue.push_front(attempt);
            return;
        }
        if (status == 429 && ++attempt.throttles <= mostThrottles) {
            m_pause.start(std::chrono::seconds(std::clamp(reply.rawHeader("Retry-After").toInt(), 1, 60)));
            m_window = std::max(1, m_window / 2);
            m_queue.push_front(attempt);
            return;
        }

        QByteArray text = reply.readAll();
        const QJsonDocument json = QJsonDocument::fromJson(text);
        const VaultReply& answer = m_replies[attempt.index] = {status, json.object()};
        wipe(text);
        // Vault has no code for this: a standby without an active server answers 503 too.
        if (status == 503 && answer.errors().contains("sealed")) {
            throw Error("Vault at " + m_vault.address + " is sealed.", {},
                        "Unseal it with `vault operator unseal`, then try again.");
        }
        if (status != 429 && answer.mayPass() && m_requests[attempt.index].onlyReads() &&
            ++attempt.retries <= mostRetries) {
            m_pause.start(attempt.retries * std::chrono::milliseconds(400));
            m_queue.push_front(attempt);
            return;
        }
        if (!json.isObject() && status != 204) {
            throw notFromVault(status);
        }
        if (--m_left == 0) {
            m_loop.quit();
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

    Error unreachable(const QNetworkReply& reply) const
    {
        const QString address = reply.url().toString(QUrl::RemovePath | QUrl::RemoveQuery);
        if (reply.error() == QNetworkReply::SslHandshakeFailedError) {
            return {"The TLS certificate of Vault at " + address + " cannot be verified.",
                    reply.errorString() + '.',
                    "If it comes from a private or unknown CA, name that CA's certificate in VAULT_CACERT or "
                    "the setting vault.ca_cert.",
                    Error::Kind::Refused};
        }
        const QString what = "Vault at " + address + " cannot be reached.";
        if (reply.error() == QNetworkReply::OperationCanceledError) {
            return {what, "Its answer came too late, or was too large.",
                    "Check the server and the way to it, then try again."};
        }
        // Qt has no code for a server's demand of a client certificate.
        if (reply.errorString().contains("certificate")) {
            return {what, reply.errorString() + '.',
                    "It may want a client certificate: set VAULT_CLIENT_CERT and VAULT_CLIENT_KEY."};
        }
        return {what, reply.errorString() + '.',
                "Start it, or correct VAULT_ADDR. With no Vault set, hpcdeck uses its embedded one."};
    }

    const VaultSettings& m_vault;
    const Secret& m_token;
    const QList<VaultRequest>& m_requests;
    QUrl m_address;
    QNetworkAccessManager& m_network;
    std::optional<QSslConfiguration> m_tls;
    std::deque<Attempt> m_queue;
    QList<VaultReply> m_replies;
    qsizetype m_left;
    int m_inFlight = 0;
    int m_window = mostInFlight;
    std::exception_ptr m_failure;
    QEventLoop m_loop;
    QTimer m_pause;
    QObject m_owner;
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
