#include "services/monitor/webhook.h"

#include "services/core/error.h"
#include "services/core/http.h"
#include "services/core/text.h"

#include <QJsonArray>
#include <QMetaEnum>
#include <QRegularExpression>

namespace hpcdeck::monitor {
namespace {

// Only Slack and Mattermost read these escapes.
QStringList unescapedLines(const QJsonObject& alert)
{
    return alert["text"]
        .toString()
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
        .split('\n');
}

QJsonObject slackPayload(const QJsonObject& alert)
{
    return {{"text", alert["text"]}, {"unfurl_links", false}, {"unfurl_media", false}};
}

QJsonObject discordPayload(const QJsonObject& alert)
{
    constexpr qsizetype mostCharacters = 2000;
    constexpr int suppressEmbeds = 1 << 2;
    QStringList lines = unescapedLines(alert);
    QString content = lines.join('\n');
    // A line that is cut would leave its code span open.
    while (content.size() > mostCharacters) {
        lines.removeLast();
        content = lines.join('\n') + "\nAnd more, which hpcdeck health lists.";
    }
    return {{"content", content},
            {"allowed_mentions", QJsonObject{{"parse", QJsonArray()}}},
            {"flags", suppressEmbeds}};
}

// Teams reads Markdown in a TextBlock, and none in a TextRun.
QJsonObject teamsPayload(const QJsonObject& alert)
{
    QJsonArray body;
    for (QString line : unescapedLines(alert)) {
        const QJsonObject run{{"type", "TextRun"},
                              {"text", line.remove('`')},
                              {"weight", body.isEmpty() ? "Bolder" : "Default"}};
        body << QJsonObject{{"type", "RichTextBlock"}, {"inlines", QJsonArray{run}}};
    }
    const QJsonObject card{{"$schema", "http://adaptivecards.io/schemas/adaptive-card.json"},
                           {"type", "AdaptiveCard"},
                           {"version", "1.2"},
                           {"body", body}};
    const QJsonObject attachment{{"contentType", "application/vnd.microsoft.card.adaptive"},
                                 {"contentUrl", QJsonValue()},
                                 {"content", card}};
    return {{"type", "message"}, {"attachments", QJsonArray{attachment}}};
}

// Without it, Discord reports no error for a message that it has not saved.
QUrl waitingForDiscord(QUrl url)
{
    QStringList items = url.query(QUrl::FullyEncoded).split('&', Qt::SkipEmptyParts);
    items.removeIf([](const QString& item) { return item.startsWith("wait="); });
    url.setQuery((items << "wait=true").join('&'));
    return url;
}

// A connector of Teams answers 200, and puts a failure's status in the body.
int statusOfDelivery(const http::Reply& reply)
{
    static const QRegularExpression inBody(R"(\A[^{]*Microsoft Teams endpoint returned HTTP error (\d{3}))");
    const QRegularExpressionMatch failure = inBody.match(QString::fromUtf8(reply.body.left(1000)));
    return failure.hasMatch() ? failure.captured(1).toInt() : reply.status;
}

QString adviceForStatus(int status)
{
    if (status == 400 || status == 413 || status == 415 || status == 422) {
        return "It may want another format: set alert_format to slack, discord, teams or json.";
    }
    if (status == 429 || status >= 500) {
        return "The service is busy or down.";
    }
    return "The webhook may have been deleted or moved. Set a new one under Alerts, or with `hpcdeck set "
           "alert_url`.";
}

} // namespace

QUrl webhookUrlIn(const Secret& url)
{
    return {QString::fromUtf8(url.reveal()).trimmed(), QUrl::StrictMode};
}

// By the path, which stays the same behind a proxy and in each of a service's regions.
QString formatOfWebhook(const QUrl& url)
{
    static const QList<std::pair<QString, QRegularExpression>> paths{
        {"slack", QRegularExpression(R"(/services/T\w+/B\w+/|/api/(v\d+/)?webhooks/\d+/[^/]+/slack/?\z)")},
        {"discord", QRegularExpression(R"(/api/(v\d+/)?webhooks/\d+/[^/]+/?\z)")},
        {"teams", QRegularExpression(R"(/IncomingWebhook/|/webhookb2/|/workflows/[^/]+/triggers/)")}};
    for (const auto& [format, path] : paths) {
        if (url.path().contains(path)) {
            return format;
        }
    }
    return "json";
}

QJsonObject payloadOf(const QJsonObject& alert, const QString& format)
{
    if (format == "slack") {
        return slackPayload(alert);
    }
    if (format == "discord") {
        return discordPayload(alert);
    }
    return format == "teams" ? teamsPayload(alert) : alert;
}

// Qt's own error texts quote the URL, and so may the answer.
void postAlert(const Secret& url, const QString& format, const QJsonObject& alert)
{
    const QUrl address = webhookUrlIn(url);
    const QString chosen = format == "auto" ? formatOfWebhook(address) : format;
    const http::Reply reply = http::send({.method = "POST",
                                          .url = chosen == "discord" ? waitingForDiscord(address) : address,
                                          .headers = {{"Content-Type", "application/json"}},
                                          .body = compactJson(payloadOf(alert, chosen)).toUtf8(),
                                          .limit = std::chrono::seconds(20)});
    const int status = statusOfDelivery(reply);
    if (status == 0) {
        const char* why = QMetaEnum::fromType<QNetworkReply::NetworkError>().valueToKey(reply.error);
        throw Error("It did not answer.", QString(why) + '.', "Check the URL, and the network.");
    }
    if (status / 100 != 2) {
        throw Error(QString("It answered with the status %1.").arg(status), {}, adviceForStatus(status));
    }
}

} // namespace hpcdeck::monitor
