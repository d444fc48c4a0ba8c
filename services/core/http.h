#pragma once

#include "services/core/progress.h"

#include <QNetworkReply>
#include <QSslConfiguration>

#include <optional>

// The one HTTP client. It blocks, and follows no redirect, as that would carry keys to another host.
namespace hpcdeck::http {

using Headers = QMap<QByteArray, QByteArray>;

// For a server that the system's own certificates do not cover.
struct Tls {
    QSslConfiguration configuration;
    QString serverName;
    // Requests share connections only where this is the same, so that none is trusted on another's terms.
    QString identity;
};

struct Request {
    QByteArray method = "GET";
    QUrl url;
    Headers headers;
    QByteArray body;
    std::chrono::seconds limit{30};
    std::optional<Tls> tls;
};

struct Reply {
    int status = 0; // 0 where no whole answer came.
    QByteArray body;
    Headers headers; // By their names in lower case.
    // OperationCanceledError stands for an answer that came too late, or was too large.
    QNetworkReply::NetworkError error = QNetworkReply::NoError;
    QString errorText; // It may quote the URL.
};

bool isLoopback(const QUrl& url);
// Sends them side by side, and returns the replies in the same order. It throws only when it is cancelled.
QList<Reply> sendAll(const QList<Request>& requests, const Progress& progress = {});
Reply send(const Request& request, const Progress& progress = {});

} // namespace hpcdeck::http
