#include "services/providers/ovh/client.h"

#include "services/core/log.h"
#include "services/core/text.h"

#include <QCryptographicHash>
#include <QEventLoop>
#include <QHostAddress>
#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkReply>
#include <QTimer>

namespace hpcdeck::providers {
namespace {

constexpr int mostAttempts = 4;

struct OvhEndpoint {
    QString url;
    QString tokenUrl;
};

const QMap<QString, OvhEndpoint>& ovhEndpoints()
{
    static const QMap<QString, OvhEndpoint> all{
        {"ovh-eu", {"https://eu.api.ovh.com/1.0", "https://www.ovh.com/auth/oauth2/token"}},
        {"ovh-ca", {"https://ca.api.ovh.com/1.0", "https://ca.ovh.com/auth/oauth2/token"}},
        {"ovh-us", {"https://api.us.ovhcloud.com/1.0", "https://us.ovhcloud.com/auth/oauth2/token"}},
    };
    return all;
}

Error refusedKeys(const QString& what, const QString& why)
{
    return {what, why, "Make new keys in OVH's console, and give them with `hpcdeck account add`.",
            Error::Kind::Denied};
}

} // namespace

QString ovhEndpointUrl(const QString& endpoint)
{
    if (ovhEndpoints().contains(endpoint.toLower())) {
        return ovhEndpoints()[endpoint.toLower()].url;
    }
    const QUrl url(endpoint);
    const bool isLoopback = url.host() == "localhost" || QHostAddress(url.host()).isLoopback();
    if (url.scheme() == "https" || (url.scheme() == "http" && isLoopback)) {
        return url.toString(QUrl::StripTrailingSlash);
    }
    const QStringList names = ovhEndpoints().keys();
    throw Error::input('"' + endpoint.left(80) + "\" is no endpoint of OVH's API.", {},
                       didYouMean(endpoint, names) + "Use " + names.join(", ") + ", or an https URL.",
                       "OVH_ENDPOINT");
}

OvhClient::OvhClient(vault::SecretValues account, const Progress& progress)
    : m_account(std::move(account)), m_progress(progress), m_endpoint(ovhEndpointUrl(setting("OVH_ENDPOINT")))
{
    // A redirect would carry the keys to another host.
    m_network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    m_network.setTransferTimeout(30'000);
}

QString OvhClient::setting(const QString& name) const
{
    return m_account.contains(name) ? QString::fromUtf8(m_account.at(name).reveal()) : QString();
}

QNetworkRequest OvhClient::requestFor(const QString& path) const
{
    QString base = m_endpoint;
    if (path.startsWith("/v2/") && base.endsWith("/1.0")) {
        base.chop(4);
    }
    return QNetworkRequest(QUrl(base + path));
}

qint64 OvhClient::clockOffset()
{
    if (!m_clockOffset) {
        m_clockOffset = getPublic("/auth/time").toInteger() - QDateTime::currentSecsSinceEpoch();
    }
    return *m_clockOffset;
}

Secret OvhClient::accessToken()
{
    const auto isOurs = [this](const OvhEndpoint& endpoint) { return endpoint.url == m_endpoint; };
    const auto endpoint = std::find_if(ovhEndpoints().begin(), ovhEndpoints().end(), isOurs);
    if (endpoint == ovhEndpoints().end()) {
        throw Error::input("An OAuth client works only with OVH's own endpoints.", {},
                           "Use an application key with " + m_endpoint + '.', "OVH_ENDPOINT");
    }
    QNetworkRequest request(QUrl(endpoint->tokenUrl));
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/x-www-form-urlencoded");
    const QByteArray form = "grant_type=client_credentials&scope=all&client_id=" +
                            QUrl::toPercentEncoding(setting("OVH_CLIENT_ID")) +
                            "&client_secret=" + QUrl::toPercentEncoding(setting("OVH_CLIENT_SECRET"));
    const Reply reply = transfer(request, "POST", form);
    Secret token(reply.body["access_token"].toString());
    if (token.isEmpty()) {
        throw refusedKeys("OVH refuses the account's OAuth client.", reply.body["error"].toString());
    }
    return token;
}

void OvhClient::sign(QNetworkRequest& request, const QByteArray& method)
{
    if (!hasApplicationKey()) {
        if (m_token.isEmpty()) {
            m_token = accessToken();
        }
        request.setRawHeader("Authorization", "Bearer " + m_token.reveal().toByteArray());
        return;
    }
    const QByteArray time = QByteArray::number(QDateTime::currentSecsSinceEpoch() + clockOffset());
    const QByteArrayView consumer = m_account["OVH_CONSUMER_KEY"].reveal();
    QCryptographicHash signature(QCryptographicHash::Sha1);
    signature.addData(m_account["OVH_APPLICATION_SECRET"].reveal());
    signature.addData("+");
    signature.addData(consumer);
    // No call of ours has a body, which would stand before the time.
    signature.addData('+' + method + '+' + request.url().toEncoded() + "++" + time);
    request.setRawHeader("X-Ovh-Application", m_account["OVH_APPLICATION_KEY"].reveal().toByteArray());
    request.setRawHeader("X-Ovh-Consumer", consumer.toByteArray());
    request.setRawHeader("X-Ovh-Timestamp", time);
    request.setRawHeader("X-Ovh-Signature", "$1$" + signature.result().toHex());
}

OvhClient::Reply OvhClient::transfer(const QNetworkRequest& request, const QByteArray& method,
                                     const QByteArray& body)
{
    const std::unique_ptr<QNetworkReply> reply(m_network.sendCustomRequest(request, method, body));
    QEventLoop loop;
    QTimer cancellation;
    cancellation.callOnTimeout([&] {
        if (m_progress.cancelled()) {
            reply->abort();
        }
    });
    cancellation.start(50);
    QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
    loop.exec();
    m_progress.throwIfCancelled();

    const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    qCDebug(logs::deploy) << "OVH:" << method << request.url().path() << status;
    if (status == 0) {
        const bool timedOut = reply->error() == QNetworkReply::OperationCanceledError;
        throw Error("OVH's API does not answer at " + request.url().host() + '.',
                    timedOut ? "It said nothing for 30 s." : reply->errorString() + '.',
                    "Check the network, and the account's endpoint.");
    }
    // An answer may be a bare number, which is no JSON document by itself.
    const QJsonArray wrapped = QJsonDocument::fromJson('[' + reply->readAll() + ']').array();
    return {status, wrapped.at(0), reply->rawHeader("X-Pagination-Cursor-Next")};
}

OvhClient::Reply OvhClient::send(const QByteArray& method, const QString& path, bool isSigned,
                                 const QByteArray& page)
{
    for (int attempt = 1;; ++attempt) {
        QNetworkRequest request = requestFor(path);
        if (isSigned) {
            sign(request, method);
        }
        if (!page.isEmpty()) {
            request.setRawHeader("X-Pagination-Cursor", page);
        }
        Reply reply = transfer(request, method);
        if ((reply.status != 429 && reply.status < 500) || attempt == mostAttempts) {
            return reply;
        }
        m_progress.pause(std::chrono::milliseconds(250 << attempt));
    }
}

Error OvhClient::refusal(const QByteArray& method, const QString& path, const Reply& reply) const
{
    const QString code = reply.body["errorCode"].toString();
    const QString said = QString("%1 %2 got %3: %4")
                             .arg(method, path.section('?', 0, 0), QString::number(reply.status),
                                  reply.body["message"].toString("no reason").left(300)) +
                         '.';
    static const QHash<QString, QString> wrongKeys{
        {"INVALID_KEY", "OVH does not know the account's application key at this endpoint."},
        {"INVALID_SIGNATURE", "The account's application secret is wrong."},
        {"NOT_CREDENTIAL", "OVH does not know the account's consumer key."},
        {"INVALID_CREDENTIAL", "The account's consumer key has expired, or was revoked or never validated."},
    };
    if (wrongKeys.contains(code) || reply.status == 401) {
        return refusedKeys(wrongKeys.value(code, "OVH refuses the account's keys."), said);
    }
    if (code == "QUERY_TIME_OUT") {
        return {"OVH refuses the time of the request.", said,
                "This machine's clock has jumped. Set it, and try again."};
    }
    if (reply.status == 403) {
        return Error("The account's keys lack a right.", said,
                     "Grant GET, POST, PUT and DELETE on /cloud/project/* and /publicCloud/project/*, and "
                     "GET on /me.",
                     Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    if (reply.status == 429) {
        return {"OVH is limiting this account's requests.", said, "Wait a minute, and try again."};
    }
    if (reply.status >= 500) {
        return {"OVH's API is failing.", said, "Try again later. OVH's status page tells of outages."};
    }
    if (reply.status == 409) {
        return {"OVH says that the resource is busy or in use.", said,
                "Look in OVH's console at what uses it, and try again."};
    }
    if (reply.status == 200) {
        return {m_endpoint + " does not answer as OVH's API does.", {}, "Check the account's endpoint."};
    }
    return {"OVH refused the request.", said, "Check the account's project id with `hpcdeck account check`."};
}

QJsonValue OvhClient::find(const QString& path)
{
    const Reply reply = send("GET", path);
    if (reply.status == 404) {
        return QJsonValue::Undefined;
    }
    if (reply.status != 200 || reply.body.isUndefined()) {
        throw refusal("GET", path, reply);
    }
    return reply.body;
}

QJsonValue OvhClient::get(const QString& path)
{
    const Reply reply = send("GET", path);
    if (reply.status != 200 || reply.body.isUndefined()) {
        throw refusal("GET", path, reply);
    }
    return reply.body;
}

QJsonArray OvhClient::list(const QString& path)
{
    QJsonArray all;
    QByteArray page;
    do {
        const Reply reply = send("GET", path, true, page);
        if (reply.status != 200 || !reply.body.isArray()) {
            throw refusal("GET", path, reply);
        }
        for (const QJsonValue item : reply.body.toArray()) {
            all << item;
        }
        page = reply.nextPage;
    } while (!page.isEmpty());
    return all;
}

QJsonValue OvhClient::getPublic(const QString& path)
{
    const Reply reply = send("GET", path, false);
    if (reply.status != 200 || reply.body.isUndefined()) {
        throw refusal("GET", path, reply);
    }
    return reply.body;
}

void OvhClient::order(const QString& path)
{
    const Reply reply = send("POST", path);
    if (reply.status >= 300 && reply.status != 409) {
        throw refusal("POST", path, reply);
    }
}

void OvhClient::remove(const QString& path)
{
    const Reply reply = send("DELETE", path);
    if (reply.status >= 300 && reply.status != 404) {
        throw refusal("DELETE", path, reply);
    }
}

} // namespace hpcdeck::providers
