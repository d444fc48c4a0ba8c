#include "services/cloud/aws/client.h"

#include "services/cloud/aws/profiles.h"
#include "services/core/log.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QFileInfo>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrl>
#include <QXmlStreamReader>

namespace hpcdeck::cloud {
namespace {

// The element that the reader has just entered. AWS calls the entries of a list `item` or `member`.
QJsonValue readElement(QXmlStreamReader& xml)
{
    QString text;
    QJsonObject fields;
    QJsonArray entries;
    while (xml.readNext() != QXmlStreamReader::EndElement && !xml.atEnd()) {
        const QString name = xml.name().toString();
        if (xml.isCharacters()) {
            text += xml.text();
        } else if (xml.isStartElement() && (name == "item" || name == "member")) {
            entries << readElement(xml);
        } else if (xml.isStartElement()) {
            fields.insert(name, readElement(xml));
        }
    }
    if (!entries.isEmpty()) {
        return entries;
    }
    return fields.isEmpty() ? QJsonValue(text.trimmed()) : fields;
}

// Undefined where it is neither XML nor JSON.
QJsonValue parseAnswer(const QByteArray& body)
{
    if (const QJsonDocument json = QJsonDocument::fromJson(body); json.isObject()) {
        return json.object();
    }
    QXmlStreamReader xml(body);
    const bool isAnswer = xml.readNextStartElement() && xml.name().endsWith(u"Response");
    const QJsonValue answer = readElement(xml);
    return isAnswer && !xml.hasError() ? answer : QJsonValue::Undefined;
}

struct Refusal {
    QString code;
    QString message;

    // Each protocol has a place of its own for them.
    static Refusal in(const QJsonValue& answer)
    {
        const QJsonValue error =
            answer["Errors"]["Error"].toObject(answer["Error"].toObject(answer.toObject()));
        return {error["Code"].toString(error["__type"].toString().section('#', -1)),
                error["Message"].toString(error["message"].toString())};
    }

    bool is(const QString& pattern) const
    {
        return !pattern.isEmpty() && code.contains(QRegularExpression(pattern));
    }
    bool isThrottling() const { return is("Throttling|RequestLimitExceeded|TooManyRequests"); }

    // What AWS says of wrong keys may quote the session's token, so that is left out.
    Error asError(const QString& right, int status) const
    {
        const QString said = right + " got " + (code.isEmpty() ? QString::number(status) : code) + '.';
        const QString renew = "Log in again, or give new keys with `hpcdeck account add`.";
        if (is("ExpiredToken|RequestExpired")) {
            return {"The account's session has expired, or this machine's clock is wrong.", said, renew,
                    Error::Kind::Denied};
        }
        if (is("AuthFailure|InvalidClientTokenId|UnrecognizedClient|Signature|InvalidAccessKeyId")) {
            return {"AWS refuses the account's keys.",
                    said + " They are wrong, or the region is not enabled.", renew, Error::Kind::Denied};
        }
        if (is("UnauthorizedOperation|AccessDenied")) {
            return Error("The account lacks the right " + right + '.', said,
                         "Give it the policy in the manual's page on AWS.", Error::Kind::Refused)
                .about(Error::Topic::Permission);
        }
        if (isThrottling()) {
            return {"AWS is limiting this account's requests.", said, "Wait a minute, and try again."};
        }
        if (status == 200) {
            return {"The endpoint does not answer as AWS does.",
                    {},
                    "Check the account's AWS_ENDPOINT_URL, and any proxy."};
        }
        return {status >= 500 ? "AWS's API is failing." : "AWS refused the request.",
                said + ' ' + message.left(300), "Look at it in AWS's console, and try again."};
    }
};

QString curlOption(const QString& name, QString value)
{
    return name + " = \"" + value.replace('\\', "\\\\").replace('"', "\\\"").remove('\n').remove('\r') +
           "\"\n";
}

} // namespace

AwsClient::AwsClient(vault::SecretValues account, const Progress& progress)
    : m_account(std::move(account)), m_progress(progress)
{
}

QString AwsClient::homeRegion() const
{
    return m_account.contains("AWS_REGION") ? valueIn(m_account, "AWS_REGION") : globalRegion;
}

// The options go to curl's standard input, as they hold the keys.
Output AwsClient::transfer(const Request& request)
{
    if (!m_account.contains("AWS_ACCESS_KEY_ID")) {
        m_account.merge(keysOfAwsProfile(valueIn(m_account, "AWS_PROFILE"), m_progress));
    }
    if (!request.region.contains(QRegularExpression(R"(\A[a-z0-9-]+\z)"))) {
        throw Error::input('"' + request.region.left(40) + "\" is not a region of AWS.", {},
                           "Name one such as eu-west-1.", "region");
    }
    const auto value = [this](const QString& name) { return valueIn(m_account, "AWS_" + name); };
    const QHash<QString, QString> hosts{{"iam", "iam"}, {"pricing", "api.pricing." + request.region}};
    const QString usual =
        "https://" + hosts.value(request.service, request.service + '.' + request.region) + ".amazonaws.com/";
    QString options =
        curlOption("url", m_account.contains("AWS_ENDPOINT_URL") ? value("ENDPOINT_URL") : usual) +
        curlOption("aws-sigv4", "aws:amz:" + request.region + ':' + request.service) +
        curlOption("user", value("ACCESS_KEY_ID") + ':' + value("SECRET_ACCESS_KEY")) +
        curlOption("data-raw", request.body);
    for (const QString& header : request.headers) {
        options += curlOption("header", header);
    }
    if (!value("SESSION_TOKEN").isEmpty()) {
        options += curlOption("header", "X-Amz-Security-Token: " + value("SESSION_TOKEN"));
    }
    if (!value("CA_BUNDLE").isEmpty()) {
        options += curlOption("cacert", value("CA_BUNDLE"));
    }
    const QStringList arguments{"--disable",   "-sS",          "--compressed", "--max-time", "60",
                                "--write-out", "%{http_code}", "--config",     "-"};
    // `hpcdeck setup` puts one there if that of the system cannot sign.
    const QString installed = paths::cache() + "/tools/bin/curl";
    const QString curl = QFileInfo::exists(installed) ? installed : "curl";
    Output output = run({.program = curl, .arguments = arguments, .input = options.toUtf8()}, m_progress);
    constexpr int untrustedCertificate = 60;
    if (!output.ok()) {
        throw Error("AWS's API cannot be reached.", QString::fromUtf8(output.err).section('\n', 0, 0) + '.',
                    output.exitCode == untrustedCertificate
                        ? "Give the file of your CA's certificate as the account's AWS_CA_BUNDLE."
                        : "Check the network. If curl is older than 7.75, run `hpcdeck setup`.");
    }
    return output;
}

QJsonValue AwsClient::send(const Request& request, const QString& tolerated)
{
    for (int attempt = 1;; ++attempt) {
        const QByteArray printed = transfer(request).out;
        const int status = printed.right(3).toInt();
        QJsonValue answer = parseAnswer(printed.chopped(3));
        qCDebug(logs::deploy) << "AWS:" << request.action << request.region << status;
        if (status == 200 && !answer.isUndefined()) {
            return answer;
        }
        const Refusal refusal = Refusal::in(answer);
        if (refusal.is(tolerated)) {
            return QJsonObject{{"refusal", refusal.code}};
        }
        if ((status < 500 && !refusal.isThrottling()) || attempt == 5) {
            throw refusal.asError(request.service + ':' + request.action, status);
        }
        m_progress.pause(std::chrono::milliseconds(250 << attempt));
    }
}

QJsonValue AwsClient::query(const QString& service, const QString& region, const QString& action,
                            Arguments arguments, const QString& tolerated)
{
    static const Arguments versions{{"ec2", "2016-11-15"}, {"iam", "2010-05-08"}, {"sts", "2011-06-15"}};
    arguments.insert({{"Action", action}, {"Version", versions[service]}});
    QStringList form;
    for (auto it = arguments.cbegin(); it != arguments.cend(); ++it) {
        form << it.key() + '=' + QUrl::toPercentEncoding(it.value());
    }
    const QJsonValue answer =
        send({service, service == "iam" ? globalRegion : region, action, {}, form.join('&')}, tolerated);
    return answer[action + "Result"].toObject(answer.toObject());
}

QJsonArray AwsClient::list(const QString& service, const QString& region, const QString& action,
                           const QString& key, Arguments arguments)
{
    const bool isIam = service == "iam";
    QJsonArray all;
    while (true) {
        const QJsonValue page = query(service, region, action, arguments);
        for (const QJsonValue item : page[key].toArray()) {
            all << item;
        }
        const QString next = page[isIam ? "Marker" : "nextToken"].toString();
        if (next.isEmpty()) {
            return all;
        }
        arguments[isIam ? "Marker" : "NextToken"] = next;
    }
}

QJsonValue AwsClient::call(const QString& service, const QString& region, const QString& target,
                           const QJsonObject& body, const QString& tolerated)
{
    const QStringList headers{"Content-Type: application/x-amz-json-1.1", "X-Amz-Target: " + target};
    return send({service, region, target.section('.', -1), headers, compactJson(body)}, tolerated);
}

} // namespace hpcdeck::cloud
