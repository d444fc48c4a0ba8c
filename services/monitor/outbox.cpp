#include "services/monitor/outbox.h"

#include "services/core/paths.h"
#include "services/core/process.h"
#include "services/core/text.h"
#include "services/monitor/webhook.h"

#include <QJsonDocument>

namespace hpcdeck::monitor {
namespace {

constexpr auto webhookEntry = "secret/hpcdeck/alerts";
constexpr auto historySetting = "alert_history";
constexpr int mostInHistory = 200;
constexpr int mostWaiting = 1000;
constexpr std::chrono::seconds longestDelivery(20);

QString watchLockFile()
{
    return paths::state() + "/watch.lock";
}

QStringList channelsIn(const store::Store& store)
{
    QStringList names;
    if (store.setting("has_webhook").toBool()) {
        names << "webhook";
    }
    if (!store.setting("alert_command").toString().isEmpty()) {
        names << "command";
    }
    return names;
}

QString kindOfFailure(const QString& channel)
{
    return channel + "-failing";
}

// The setting that holds why a channel did not take its last alert.
QString failureSetting(const QString& channel)
{
    return "failure_of_" + channel;
}

// A failure counts only for the command that had it. A new URL clears its own.
QString commandOf(const QString& channel, const store::Store& store)
{
    return channel == "command" ? store.setting("alert_command").toString() : QString();
}

Finding findingOnFailure(const QString& channel, const QJsonValue& failure)
{
    return {Severity::Warning,
            channel,
            "Alerts do not reach the " + channel,
            (failure["advice"].toString() + " Then send a test alert.").trimmed(),
            failure["cause"].toString(),
            kindOfFailure(channel)};
}

} // namespace

QList<Finding> findingsOnDelivery(const store::Store& store)
{
    QList<Finding> findings;
    for (const QString& channel : channelsIn(store)) {
        const QJsonValue failure = store.setting(failureSetting(channel));
        if (failure.isObject() && failure["command"].toString() == commandOf(channel, store)) {
            findings << findingOnFailure(channel, failure);
        }
    }
    return findings;
}

QList<PastAlert> pastAlerts(const store::Store& store)
{
    QList<PastAlert> alerts;
    for (const QJsonValue one : store.setting(historySetting).toArray()) {
        const Alert alert{one["cluster"].toString(), one["kind"].toString(),
                          one["critical"].toBool() ? Severity::Critical : Severity::Warning,
                          one["began"].toBool(), one["text"].toString()};
        alerts << PastAlert{QDateTime::fromSecsSinceEpoch(one["time"].toInteger()), alert,
                            one["queued"].toBool()};
    }
    return alerts;
}

void Outbox::setWebhook(const Secret& url, Services& services)
{
    const QUrl parsed = webhookUrlIn(url);
    const bool isRemoved = parsed.isEmpty() && url.reveal().trimmed().isEmpty();
    if (!isRemoved && (!parsed.isValid() || !QStringList{"http", "https"}.contains(parsed.scheme()) ||
                       parsed.host().isEmpty())) {
        throw Error::input("That is not a webhook URL.", "Nothing has changed.",
                           "Give it on one line, starting with https://.");
    }
    services.journal.act(
        {.cluster = "", .operation = "set", .detail = isRemoved ? "alert_url to none" : "alert_url"}, [&] {
            if (isRemoved) {
                services.vault().purge(webhookEntry);
            } else {
                vault::SecretValues values;
                values["url"] = Secret(url.reveal().trimmed().toByteArray());
                services.vault().write(webhookEntry, values);
            }
            services.store.setSetting("has_webhook", isRemoved ? QJsonValue::Undefined : QJsonValue(true));
            services.store.setSetting(failureSetting("webhook"), QJsonValue::Undefined);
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

bool Outbox::reachesSomeone(const store::Store& store)
{
    return isAlerting() && channelsIn(store).size() > findingsOnDelivery(store).size();
}

AlertState Outbox::stateOf(const QString& cluster) const
{
    const store::Database& database = m_services.database;
    const auto rows = database.query("SELECT state FROM alerted WHERE cluster = ?", {cluster});
    if (rows.isEmpty()) {
        return {cluster, {}};
    }
    return {cluster, database.json(rows.first().first(), "the alerts of " + cluster).toObject()};
}

QList<Alert> Outbox::tell(const QString& cluster, const QList<Finding>& findings, bool complete) const
{
    const store::Database& database = m_services.database;
    const std::scoped_lock lock(m_telling);
    AlertState told = stateOf(cluster);
    const QJsonObject before = told.state();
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
    QJsonArray history = m_services.store.setting(historySetting).toArray();
    history.prepend(QJsonObject{{"time", QDateTime::currentSecsSinceEpoch()},
                                {"cluster", alert.cluster},
                                {"kind", alert.kind},
                                {"critical", alert.severity == Severity::Critical},
                                {"began", alert.hasBegun},
                                {"text", alert.text.left(500)},
                                {"queued", hasChannel()}});
    if (history.size() > mostInHistory) {
        history.removeLast();
    }
    m_services.store.setSetting(historySetting, history);

    for (const QString& channel : channels()) {
        // A channel would hear of its own failure only once that is over.
        if (alert.kind != kindOfFailure(channel)) {
            m_services.database.query("INSERT INTO outbox (channel, alert) VALUES (?, ?)",
                                      {channel, compactJson(alert.json())});
        }
    }
    m_services.database.query("DELETE FROM outbox WHERE id <= (SELECT max(id) FROM outbox) - ?",
                              {mostWaiting});
}

bool Outbox::hasWebhook() const
{
    return channels().contains("webhook");
}

QStringList Outbox::channels() const
{
    return channelsIn(m_services.store);
}

void Outbox::readWebhook()
{
    if (!hasWebhook()) {
        return;
    }
    std::optional<vault::SecretValues> values = m_services.vault().read(webhookEntry);
    if (!values) {
        throw Error(QString("The webhook's entry, ") + webhookEntry + ", is missing from Vault.", {},
                    "Run `hpcdeck set alert_url` again.");
    }
    m_url = std::move((*values)["url"]);
}

void Outbox::deliver(const QString& channel, const QByteArray& alert, const Progress& progress) const
{
    const store::Store& store = m_services.store;
    const QString setting = failureSetting(channel);
    try {
        if (channel == "webhook") {
            post(alert);
        } else {
            pipe(alert, progress);
        }
    } catch (const Error& error) {
        progress.throwIfCancelled();
        store.setSetting(setting, QJsonObject{{"cause", error.cause().left(500)},
                                              {"advice", error.advice()},
                                              {"command", commandOf(channel, store)}});
        throw;
    }
    if (store.setting(setting).isObject()) {
        store.setSetting(setting, QJsonValue::Undefined);
    }
}

void Outbox::post(const QByteArray& alert) const
{
    if (m_url.isEmpty()) {
        throw Error("Its URL has not been read from Vault yet.", {}, "See that Vault answers.");
    }
    const QString format = m_services.store.setting("alert_format").toString("auto");
    postAlert(m_url, format, QJsonDocument::fromJson(alert).object());
}

void Outbox::pipe(const QByteArray& alert, const Progress& progress) const
{
    Command command{"/bin/sh", {"-c", m_services.store.setting("alert_command").toString()}};
    command.environment.remove("VAULT_TOKEN");
    command.environment.remove("VAULT_SECRET_ID");
    command.input = alert + '\n';
    if (const Output output = run(command, progress, longestDelivery); !output.ok()) {
        throw Error(QString("It ended with %1.").arg(output.exitCode), output.complaint(),
                    "Check the setting alert_command.");
    }
}

QList<Finding> Outbox::test(Progress& progress)
{
    if (!hasChannel()) {
        throw Error(
            "No destination is set for alerts.", {},
            "Set a webhook with `hpcdeck set alert_url`, or a command with the setting alert_command.");
    }
    const Alert alert{
        {}, "test", Severity::Info, true, "This is a test of hpcdeck's alerts. Nothing is wrong."};
    QList<Finding> results;
    for (const QString& channel : channels()) {
        progress.step("Sending a test alert to the " + channel);
        try {
            if (channel == "webhook") {
                readWebhook();
            }
            deliver(channel, compactJson(alert.json()).toUtf8(), progress);
            results << Finding{.severity = Severity::Ok,
                               .subject = channel,
                               .message = "The " + channel + " took the test alert",
                               .kind = "delivered"};
        } catch (const Error& error) {
            progress.throwIfCancelled();
            results << findingOnFailure(channel,
                                        QJsonObject{{"cause", error.cause()}, {"advice", error.advice()}});
        }
    }
    return results;
}

bool Outbox::send(Progress& progress, bool now)
{
    const store::Database& database = m_services.database;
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
