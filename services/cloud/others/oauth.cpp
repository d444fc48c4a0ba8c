#include "services/cloud/others/oauth.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace hpcdeck::cloud::oauth {
namespace {

http::Reply sendUntilAnswered(const QString& cloud, const http::Request& request, const Progress& progress)
{
    constexpr int mostTries = 4;
    for (int tries = 1;; ++tries) {
        const http::Reply reply = http::send(request, progress);
        if (reply.status != 0 && reply.status != 429 && reply.status < 500) {
            return reply;
        }
        if (tries == mostTries) {
            throw Error(cloud + " does not answer at " + request.url.host() + '.',
                        reply.status == 0 ? reply.errorText : QString("It says %1.").arg(reply.status),
                        "Check the network, and try again.");
        }
        progress.pause(std::chrono::milliseconds(250 << tries));
    }
}

} // namespace

Secret accessToken(const QString& cloud, const QUrl& endpoint, const QMap<QString, QString>& form,
                   const Progress& progress)
{
    QByteArrayList fields;
    for (auto it = form.begin(); it != form.end(); ++it) {
        fields << it.key().toUtf8() + '=' + QUrl::toPercentEncoding(it.value());
    }
    const http::Request request{
        "POST", endpoint, {{"Content-Type", "application/x-www-form-urlencoded"}}, fields.join('&')};
    const QJsonDocument answer = QJsonDocument::fromJson(sendUntilAnswered(cloud, request, progress).body);
    if (!answer["access_token"].isString()) {
        throw Error(
            cloud + " does not accept the account's login.",
            answer["error_description"].toString(answer["error"].toString()).section('\n', 0, 0).left(400),
            "Make a new key, and give it to `hpcdeck account add`.", Error::Kind::Denied);
    }
    return Secret(answer["access_token"].toString());
}

QJsonValue call(const QString& cloud, const QByteArray& method, const QString& url, const Secret& token,
                const Progress& progress, const QByteArray& body)
{
    const http::Headers headers{{"Authorization", "Bearer " + token.reveal().toByteArray()},
                                {"Content-Type", "application/json"}};
    const http::Reply reply = sendUntilAnswered(cloud, {method, url, headers, body}, progress);
    const QJsonValue answer = QJsonDocument::fromJson(reply.body).object();
    if (reply.status < 300 || reply.status == 404) {
        return reply.status == 404 ? QJsonValue::Undefined : answer;
    }
    const QString why = answer["error"]["message"].toString().left(600);
    if (reply.status == 403) {
        throw Error(cloud + " does not let the account do that.", why,
                    "Check the project or subscription, and the account's roles in it.", Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    throw Error(cloud + " has refused a call.", why, "Correct what it names, and try again.");
}

} // namespace hpcdeck::cloud::oauth
