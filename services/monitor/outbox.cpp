#include "services/monitor/outbox.h"

#include "services/core/paths.h"
#include "services/core/process.h"
#include "services/core/text.h"

#include <QEventLoop>
#include <QMetaEnum>
#include <QNetworkAccessManager>
#include <QNetworkReply>

namespace hpcdeck::monitor {
namespace {

constexpr auto webhookEntry = "secret/hpcdeck/alerts";
constexpr int mostWaiting = 1000;
constexpr std::chrono::seconds longestDelivery(20);

QString watchLockFile()
{
    return paths::state() + "/watch.lock";
}

QUrl urlIn(const Secret& url)
{
    return {QString::fromUtf8(url.reveal()).trimmed(), QUrl::StrictMode};
}

// Qt's own error texts quote the URL.
void post(const Secret& url, const QByteArray& json)
{
    if (url.isEmpty()) {
        throw Error("Its URL has not been read from Vault yet.", {}, {});
    }
    QNetworkRequest request(urlIn(url));
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
    request.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    request.setTransferTimeout(static_cast<int>(std::chrono::milliseconds(longestDelivery).count()));
    QNetworkAccessManager network;
    const QNetworkReply* reply = network.post(request, json);
    QEventLoop loop;
    QObject::connect(reply, &QNetworkReply::finished, &loop, &QEventLoop::quit);
    loop.exec();
    const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    if (status == 0) {
        const char* why = QMetaEnum::fromType<QNetworkReply::NetworkError>().valueToKey(reply->error());
        throw Error("It did not answer.", QString(why) + '.', {});
    }
    if (status / 100 != 2) {
        throw Error(QString("It answered with the status %1.").arg(status), {}, {});
    }
}

} // namespace

void Outbox::setWebhook(const Secret& url, Services& with)
{
    const QUrl parsed = urlIn(url);
    const bool isRemoved = parsed.isEmpty() && url.reveal().trimmed().isEmpty();
    if (!isRemoved && (!parsed.isValid() || !QStringList{"http", "https"}.contains(parsed.scheme()) ||
                       parsed.host().isEmpty())) {
        throw Error::input("That is no URL of a webhook.", "Nothing has changed.",
                           "Give it on one line, starting with https://.");
    }
    with.journal.act(
        {.cluster = "", .operation = "set", .detail = isRemoved ? "alert_url to none" : "alert_url"}, [&] {
            if (isRemoved) {
                with.vault().purge(webhookEntry);
            } else {
                vault::SecretValues values;
                values["url"] = Secret(url.reveal().trimmed().toByteArray());
                with.vault().write(webhookEntry, values);
            }
            with.store.setSetting("has_webhook", isRemoved ? QJsonValue::Undefined : QJsonValue(true));
        });
}

Lock Outbox::claim()
{
    std::optional<Lock> lock = Lock::tryTake(watchLockFile());
    if (!lock) {
        throw Error("Another hpcdeck watch runs on this home.", "A second would send each alert twice.",
                    "`systemctl --user status hpcdeck-watch` shows the service.");
    }
    return std::move(*lock);
}

bool Outbox::isAlerting()
{
    return Lock::isHeld(watchLockFile());
}

QList<Alert> Outbox::tell(const QString& cluster, const QList<Finding>& findings, bool complete) const
{
    const store::Database& database = m_with.database;
    const auto rows = database.query("SELECT state FROM alerted WHERE cluster = ?", {cluster});
    const QJsonObject before =
        rows.isEmpty() ? QJsonObject()
                       : database.json(rows.first().first(), "the alerts of " + cluster).toObject();
    Told told(cluster, before);
    QList<Alert> alerts = told.look(findings, complete, QDateTime::currentDateTimeUtc());
    if (told.state() != before) {
        database.transaction([&] {
            database.query("REPLACE INTO alerted VALUES (?, ?)", {cluster, compactJson(told.state())});
            for (const Alert& alert : std::as_const(alerts)) {
                queue(alert);
            }
        });
    }
    return alerts;
}

void Outbox::queue(const Alert& alert) const
{
    for (const QString& channel : channels()) {
        m_with.database.query("INSERT INTO outbox (channel, alert) VALUES (?, ?)",
                              {channel, compactJson(alert.json())});
    }
    m_with.database.query("DELETE FROM outbox WHERE id <= (SELECT max(id) FROM outbox) - ?", {mostWaiting});
}

bool Outbox::hasWebhook() const
{
    return m_with.store.setting("has_webhook").toBool();
}

QStringList Outbox::channels() const
{
    QStringList names;
    if (hasWebhook()) {
        names << "webhook";
    }
    if (!m_with.store.setting("alert_command").toString().isEmpty()) {
        names << "command";
    }
    return names;
}

void Outbox::readWebhook()
{
    if (!hasWebhook()) {
        return;
    }
    std::optional<vault::SecretValues> values = m_with.vault().read(webhookEntry);
    if (!values) {
        throw Error(QString("The webhook's entry, ") + webhookEntry + ", is missing from Vault.", {},
                    "Run `hpcdeck set alert_url` again.");
    }
    m_url = std::move((*values)["url"]);
}

void Outbox::deliver(const QString& channel, const QByteArray& alert, const Progress& progress) const
{
    if (channel == "webhook") {
        post(m_url, alert);
        return;
    }
    Command command{"/bin/sh", {"-c", m_with.store.setting("alert_command").toString()}};
    command.environment.remove("VAULT_TOKEN");
    command.environment.remove("VAULT_SECRET_ID");
    command.input = alert + '\n';
    if (const Output output = run(command, progress, longestDelivery); !output.ok()) {
        throw Error(QString("It ended with %1.").arg(output.exitCode), output.complaint(), {});
    }
}

bool Outbox::send(Progress& progress, bool now)
{
    const store::Database& database = m_with.database;
    QSet<QString> stuck;
    for (const store::Database::Row& row :
         database.query("SELECT id, channel, alert FROM outbox ORDER BY id")) {
        const QString channel = row[1].toString();
        Retry& retry = m_retries[channel];
        if (stuck.contains(channel) || (!now && !retry.next.hasExpired())) {
            stuck << channel;
            continue;
        }
        try {
            if (channels().contains(channel)) {
                deliver(channel, row[2].toByteArray(), progress);
            }
        } catch (const Error& error) {
            progress.throwIfCancelled();
            progress.warn("An alert did not reach the " + channel + ", and is kept for another try. " +
                          error.cause());
            retry.next.setRemainingTime(std::chrono::seconds(2 << std::min(retry.failures++, 7)));
            stuck << channel;
            continue;
        }
        retry = {};
        database.query("DELETE FROM outbox WHERE id = ?", {row[0]});
    }
    return stuck.isEmpty();
}

} // namespace hpcdeck::monitor
