#pragma once

#include "services/core/http.h"

#include <QJsonValue>

// What the APIs of Google and Azure have in common.
namespace hpcdeck::cloud::oauth {

// Posts the form to a token endpoint. Throws where it is refused.
Secret accessToken(const QString& cloud, const QUrl& endpoint, const QMap<QString, QString>& form,
                   const Progress& progress);
// Tries again while the API is busy or failing. Undefined where there is no such thing, and it throws for any
// other refusal.
QJsonValue call(const QString& cloud, const QByteArray& method, const QString& url, const Secret& token,
                const Progress& progress, const QByteArray& body = {});

} // namespace hpcdeck::cloud::oauth
