#include "services/core/http.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QHostAddress>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QThreadStorage>
#include <QTimer>

#include <mutex>

namespace hpcdeck::http {
namespace {

constexpr qint64 largestReply = 64 << 20;

// This thread's connections to that host.
QNetworkAccessManager& networkFor(const Request& request)
{
    static QThreadStorage<QObject*> threads;
    // Closing TLS takes Qt's plugin, which goes with the application.
    static std::once_flag once;
    std::call_once(once, [] { qAddPostRoutine([] { threads.setLocalData(nullptr); }); });
    if (!threads.hasLocalData()) {
        threads.setLocalData(new QObject);
    }
    const QString name = request.url.host() + '\n' + (request.tls ? request.tls->identity : QString());
    auto* network = threads.localData()->findChild<QNetworkAccessManager*>(name);
    if (network == nullptr) {
        network = new QNetworkAccessManager(threads.localData());
        network->setObjectName(name);
        network->setProxy(isLoopback(request.url) ? QNetworkProxy::NoProxy : QNetworkProxy::DefaultProxy);
    }
    return *network;
}

std::unique_ptr<QNetworkReply> startRequest(const Request& request)
{
    QNetworkRequest http(request.url);
    http.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    http.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    http.setHeader(QNetworkRequest::UserAgentHeader, "hpcdeck");
    for (auto it = request.headers.begin(); it != request.headers.end(); ++it) {
        if (!it.value().isEmpty()) {
            http.setRawHeader(it.key(), it.value());
        }
    }
    if (request.tls) {
        http.setSslConfiguration(request.tls->configuration);
        http.setPeerVerifyName(request.tls->serverName);
    }
    QNetworkAccessManager& network = networkFor(request);
    QNetworkReply* reply = request.method == "GET"
                               ? network.get(http)
                               : network.sendCustomRequest(http, request.method, request.body);
    QTimer::singleShot(request.limit, reply, &QNetworkReply::abort);
    QObject::connect(reply, &QNetworkReply::downloadProgress, reply, [reply](qint64 received) {
        if (received > largestReply) {
            reply->abort();
        }
    });
    return std::unique_ptr<QNetworkReply>(reply);
}

Reply readReply(QNetworkReply& answer)
{
    Reply reply{.error = answer.error(), .errorText = answer.errorString()};
    const bool isCutOff =
        reply.error != QNetworkReply::NoError && reply.error < QNetworkReply::ContentAccessDenied;
    if (isCutOff) {
        return reply;
    }
    reply.status = answer.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    reply.body = answer.readAll();
    for (const auto& [name, value] : answer.rawHeaderPairs()) {
        reply.headers[name.toLower()] = value;
    }
    return reply;
}

} // namespace

bool isLoopback(const QUrl& url)
{
    return url.host() == "localhost" || QHostAddress(url.host()).isLoopback();
}

QList<Reply> sendAll(const QList<Request>& requests, const Progress& progress)
{
    QEventLoop loop;
    qsizetype left = requests.size();
    std::vector<std::unique_ptr<QNetworkReply>> answers;
    for (const Request& request : requests) {
        answers.push_back(startRequest(request));
        QObject::connect(answers.back().get(), &QNetworkReply::finished, &loop, [&] {
            if (--left == 0) {
                loop.quit();
            }
        });
    }
    QTimer cancellation;
    cancellation.callOnTimeout([&] {
        if (progress.cancelled()) {
            loop.quit();
        }
    });
    cancellation.start(50);
    if (left > 0) {
        loop.exec();
    }
    if (left > 0) {
        throw Error::cancelled();
    }

    QList<Reply> replies;
    for (const std::unique_ptr<QNetworkReply>& answer : answers) {
        replies << readReply(*answer);
    }
    return replies;
}

Reply send(const Request& request, const Progress& progress)
{
    return sendAll({request}, progress).takeFirst();
}

} // namespace hpcdeck::http
