#include "services/cloud/ovh/client.h"

#include "services/core/log.h"
#include "services/core/text.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>

namespace hpcdeck::cloud {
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
    if (url.scheme() == "https" || (url.scheme() == "http" && http::isLoopback(url))) {
        return url.toString(QUrl::StripTrailingSlash);
    }
    const QStringList names = ovhEndpoints().keys();
    throw Error::input('"' + endpoint.left(80) + "\" is not an endpoint of OVH's API.", {},
                       didYouMean(endpoint, names) + "Use " + names.join(", ") + ", or an https URL.",
                       "OVH_ENDPOINT");
}

OvhClient::OvhClient(vault::SecretValues account, const Progress& progress)
    : m_account(std::move(account)), m_progress(progress), m_endpoint(ovhEndpointUrl(setting("OVH_ENDPOINT")))
{
}

QUrl OvhClient::urlOf(const QString& path) const
{
    QString base = m_endpoint;
    if (path.startsWith("/v2/") && base.endsWith("/1.0")) {
        base.chop(4);
    }
    return {base + path};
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
    const QByteArray form = "grant_type=client_credentials&scope=all&client_id=" +
                            QUrl::toPercentEncoding(setting("OVH_CLIENT_ID")) +
                            "&client_secret=" + QUrl::toPercentEncoding(setting("OVH_CLIENT_SECRET"));
    const Reply reply =
        transfer({"POST", endpoint->tokenUrl, {{"Content-Type", "application/x-www-form-urlencoded"}}, form});
    Secret token(reply.body["access_token"].toString());
    if (token.isEmpty()) {
        throw refusedKeys("OVH refuses the account's OAuth client.", reply.body["error"].toString());
    }
    return token;
}

void OvhClient::sign(http::Request& request)
{
    if (!hasApplicationKey()) {
        if (m_token.isEmpty()) {
            m_token = accessToken();
        }
        request.headers["Authorization"] = "Bearer " + m_token.reveal().toByteArray();
        return;
    }
    const QByteArray time = QByteArray::number(QDateTime::currentSecsSinceEpoch() + clockOffset());
    const QByteArrayView consumer = m_account["OVH_CONSUMER_KEY"].reveal();
    QCryptographicHash signature(QCryptographicHash::Sha1);
    signature.addData(m_account["OVH_APPLICATION_SECRET"].reveal());
    signature.addData("+");
    signature.addData(consumer);
    signature.addData('+' + request.method + '+' + request.url.toEncoded() + '+' + request.body + '+' + time);
    request.headers["X-Ovh-Application"] = m_account["OVH_APPLICATION_KEY"].reveal().toByteArray();
    request.headers["X-Ovh-Consumer"] = consumer.toByteArray();
    request.headers["X-Ovh-Timestamp"] = time;
    request.headers["X-Ovh-Signature"] = "$1$" + signature.result().toHex();
}

OvhClient::Reply OvhClient::transfer(const http::Request& request)
{
    const http::Reply reply = http::send(request, m_progress);
    qCDebug(logs::deploy) << "OVH:" << request.method << request.url.path() << reply.status;
    if (reply.status == 0) {
        const bool timedOut = reply.error == QNetworkReply::OperationCanceledError;
        throw Error("OVH's API does not answer at " + request.url.host() + '.',
                    timedOut ? "It took more than " + duration(request.limit.count()) + '.'
                             : reply.errorText + '.',
                    "Check the network, and the account's endpoint.");
    }
    // An answer may be a bare number, which is no JSON document by itself.
    const QJsonArray wrapped = QJsonDocument::fromJson('[' + reply.body + ']').array();
    return {reply.status, wrapped.at(0), reply.headers["x-pagination-cursor-next"]};
}

OvhClient::Reply OvhClient::send(const http::Request& request, bool isSigned)
{
    for (int attempt = 1;; ++attempt) {
        http::Request sent = request;
        if (isSigned) {
            sign(sent);
        }
        Reply reply = transfer(sent);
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
        return {"OVH's API is failing.", said, "Try again later. OVH's status page lists any outages."};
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
    const Reply reply = send({"GET", urlOf(path)});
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
    const Reply reply = send({"GET", urlOf(path)});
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
        const Reply reply = send({"GET", urlOf(path), {{"X-Pagination-Cursor", page}}});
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
    const Reply reply = send({.url = urlOf(path), .limit = std::chrono::minutes(1)}, false);
    if (reply.status != 200 || reply.body.isUndefined()) {
        throw refusal("GET", path, reply);
    }
    return reply.body;
}

bool OvhClient::order(const QString& path)
{
    const Reply reply = send({"POST", urlOf(path)});
    if (reply.status >= 300 && reply.status != 409) {
        throw refusal("POST", path, reply);
    }
    return reply.status != 409;
}

void OvhClient::put(const QString& path, const QJsonObject& body)
{
    const Reply reply =
        send({"PUT", urlOf(path), {{"Content-Type", "application/json"}}, compactJson(body).toUtf8()});
    if (reply.status >= 300) {
        throw refusal("PUT", path, reply);
    }
}

void OvhClient::remove(const QString& path)
{
    const Reply reply = send({"DELETE", urlOf(path)});
    if (reply.status >= 300 && reply.status != 404) {
        throw refusal("DELETE", path, reply);
    }
}

} // namespace hpcdeck::cloud
