#include "services/cloud/openstack/client.h"

#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

QJsonValue bodyOf(const http::Reply& reply)
{
    return QJsonDocument::fromJson(reply.body).object();
}

Error refusalOf(const QByteArray& method, const QUrl& url, const http::Reply& reply)
{
    // Each service has a name of its own for the object that holds the message.
    const QJsonObject body = bodyOf(reply).toObject();
    const QString message = body[body.keys().value(0)]["message"].toString("no reason").left(300);
    const QString said =
        QString("%1 %2 got %3: %4").arg(method, url.path(), QString::number(reply.status), message);
    if (reply.status == 401 || reply.status == 403) {
        return Error("The account lacks a permission.", said,
                     "It needs the role member in the project, and no access rules.", Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    if (reply.status == 429 || reply.status >= 500) {
        return {reply.status == 429 ? "OpenStack is limiting this account's requests."
                                    : "OpenStack's API is failing.",
                said, "Try again later."};
    }
    return {"OpenStack refused the request.", said, "`hpcdeck account check` tests the account."};
}

Error silenceOf(const QUrl& url, const http::Reply& reply)
{
    if (reply.error == QNetworkReply::SslHandshakeFailedError) {
        return {"The certificate of " + url.host() + " is not trusted.", reply.errorText + '.',
                "Get the site's CA certificate, and give its file with `hpcdeck account add NAME --provider "
                "openstack --set OS_CACERT=FILE`.",
                Error::Kind::Refused};
    }
    return {"OpenStack's API does not answer at " + url.host() + '.', reply.errorText + '.',
            "Check the network, and the account's OS_AUTH_URL."};
}

} // namespace

OpenStackClient::OpenStackClient(vault::SecretValues account, const Progress& progress)
    : m_account(std::move(account)), m_progress(progress)
{
}

QString OpenStackClient::certificate() const
{
    const QString given = valueIn(m_account, "OS_CACERT");
    const QString text = given.isEmpty() || given.startsWith("-----") ? given : readText(given);
    QString pem;
    for (const QSslCertificate& one : QSslCertificate::fromData(text.toUtf8())) {
        pem += one.toPem();
    }
    if (pem.isEmpty() && !given.isEmpty()) {
        throw Error::input("The account's OS_CACERT holds no certificate.", {}, "Give a file in PEM format.");
    }
    return pem;
}

QJsonObject OpenStackClient::proof() const
{
    const auto value = [this](const QString& name) { return valueIn(m_account, "OS_" + name); };
    if (!value("APPLICATION_CREDENTIAL_ID").isEmpty()) {
        const QJsonObject credential{{"id", value("APPLICATION_CREDENTIAL_ID")},
                                     {"secret", value("APPLICATION_CREDENTIAL_SECRET")}};
        return {{"identity", QJsonObject{{"methods", QJsonArray{"application_credential"}},
                                         {"application_credential", credential}}}};
    }
    const auto domainOf = [&](const QString& whose) {
        if (!value(whose + "_DOMAIN_ID").isEmpty()) {
            return QJsonObject{{"id", value(whose + "_DOMAIN_ID")}};
        }
        const QString name = value(whose + "_DOMAIN_NAME");
        return name.isEmpty() ? QJsonObject{{"id", "default"}} : QJsonObject{{"name", name}};
    };
    const QJsonObject user{
        {"name", value("USERNAME")}, {"password", value("PASSWORD")}, {"domain", domainOf("USER")}};
    const QJsonObject project = value("PROJECT_ID").isEmpty() ? QJsonObject{{"name", value("PROJECT_NAME")},
                                                                            {"domain", domainOf("PROJECT")}}
                                                              : QJsonObject{{"id", value("PROJECT_ID")}};
    return {{"identity",
             QJsonObject{{"methods", QJsonArray{"password"}}, {"password", QJsonObject{{"user", user}}}}},
            {"scope", QJsonObject{{"project", project}}}};
}

QJsonValue OpenStackClient::login()
{
    if (!m_token.isEmpty()) {
        return m_login;
    }
    const QString tokens = url("identity", {}, "auth/tokens");
    const http::Reply reply = send("POST", tokens, {{"auth", proof()}});
    if (reply.status == 401 || reply.status == 404) {
        throw Error("OpenStack refuses the account's login.",
                    "Its password, credential, project, domain or URL is wrong, or it has expired.",
                    "Download clouds.yaml again, and give it with `hpcdeck account add`.",
                    Error::Kind::Denied);
    }
    if (reply.status != 201) {
        throw refusalOf("POST", tokens, reply);
    }
    m_token = Secret(QString::fromUtf8(reply.headers["x-subject-token"]));
    m_login = bodyOf(reply)["token"];
    return m_login;
}

QStringList OpenStackClient::regions()
{
    QStringList names;
    for (const QJsonValue service : login()["catalog"].toArray()) {
        for (const QJsonValue endpoint : service["endpoints"].toArray()) {
            if (service["type"] == "compute" && endpoint["interface"] == "public") {
                names << endpoint["region_id"].toString();
            }
        }
    }
    names.removeDuplicates();
    return names;
}

QString OpenStackClient::url(const QString& service, const QString& region, const QString& path)
{
    // A catalog may name these with or without their version.
    static const QHash<QString, QString> versions{
        {"identity", "/v3"}, {"network", "/v2.0"}, {"image", "/v2"}};
    const auto below = [&](QString base) {
        const QString version = versions.value(service);
        return base.remove(QRegularExpression('(' + version + ")?/*$")) + version + '/' + path;
    };
    if (service == "identity") {
        return below(valueIn(m_account, "OS_AUTH_URL"));
    }
    for (const QJsonValue offered : login()["catalog"].toArray()) {
        const bool isIt =
            offered["type"] == service || (service == "volumev3" && offered["type"] == "block-storage");
        for (const QJsonValue endpoint : offered["endpoints"].toArray()) {
            if (isIt && endpoint["interface"] == "public" && endpoint["region_id"] == region) {
                return below(endpoint["url"].toString());
            }
        }
    }
    throw Error("OpenStack has no " + service + " service in " + region + '.', "A cluster needs it.",
                "Choose another region.", Error::Kind::Refused);
}

http::Reply OpenStackClient::send(const QByteArray& method, const QString& url, const QJsonObject& body)
{
    http::Request request{
        method,
        url,
        {{"Content-Type", "application/json"}, {"X-Auth-Token", m_token.reveal().toByteArray()}}};
    request.body = body.isEmpty() ? QByteArray() : compactJson(body).toUtf8();
    // From this version on, a flavor tells its GPUs.
    request.headers["OpenStack-API-Version"] = url.contains("/flavors") ? "compute 2.61" : "";
    if (const QString pem = certificate(); !pem.isEmpty()) {
        request.tls = {.configuration = QSslConfiguration::defaultConfiguration(), .identity = pem};
        request.tls->configuration.setCaCertificates(QSslCertificate::fromData(pem.toUtf8()));
    }
    for (int attempt = 1;; ++attempt) {
        http::Reply reply = http::send(request, m_progress);
        qCDebug(logs::deploy) << "OpenStack:" << method << request.url.path() << reply.status;
        if (reply.status == 0) {
            throw silenceOf(request.url, reply);
        }
        if ((reply.status != 429 && reply.status < 500) || attempt == 4) {
            return reply;
        }
        m_progress.pause(std::chrono::milliseconds(250 << attempt));
    }
}

QJsonValue OpenStackClient::find(const QString& url)
{
    const http::Reply reply = send("GET", url);
    if (reply.status != 200 && reply.status != 404) {
        throw refusalOf("GET", url, reply);
    }
    return reply.status == 200 ? bodyOf(reply) : QJsonValue::Undefined;
}

QJsonArray OpenStackClient::list(const QString& url, const QString& key)
{
    QJsonArray all;
    QUrl page(url);
    while (true) {
        const http::Reply reply = send("GET", page.toString(QUrl::FullyEncoded));
        const QJsonValue body = bodyOf(reply);
        if (reply.status != 200 || !body[key].isArray()) {
            throw refusalOf("GET", page, reply);
        }
        for (const QJsonValue item : body[key].toArray()) {
            all << item;
        }
        QString next = body["next"].toString();
        for (const QJsonValue link : body[key + "_links"].toArray()) {
            next = link["rel"] == "next" ? link["href"].toString() : next;
        }
        if (next.isEmpty()) {
            return all;
        }
        // Behind a proxy, the link may name a host that is not the catalog's.
        page.setQuery(QUrl(next).query(QUrl::FullyEncoded));
    }
}

bool OpenStackClient::order(const QString& url, const QJsonObject& body)
{
    const http::Reply reply = send("POST", url, body);
    if (reply.status >= 300 && reply.status != 409) {
        throw refusalOf("POST", url, reply);
    }
    return reply.status != 409;
}

void OpenStackClient::change(const QByteArray& method, const QString& url, const QJsonObject& body)
{
    const http::Reply reply = send(method, url, body);
    if (reply.status >= 300 && reply.status != 404) {
        throw refusalOf(method, url, reply);
    }
}

} // namespace hpcdeck::cloud
