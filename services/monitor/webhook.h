#pragma once

#include "services/core/secret.h"

#include <QJsonObject>
#include <QUrl>

namespace hpcdeck::monitor {

QUrl webhookUrlIn(const Secret& url);

// "slack", "discord" or "teams" where the URL is one of that service's, and else "json".
QString formatOfWebhook(const QUrl& url);

// An alert, as `Alert::json` gives it, in that format and within its limits.
QJsonObject payloadOf(const QJsonObject& alert, const QString& format);

// Throws unless the webhook takes the alert. The error never quotes the URL. With the format "auto", the URL
// tells which.
void postAlert(const Secret& url, const QString& format, const QJsonObject& alert);

} // namespace hpcdeck::monitor
