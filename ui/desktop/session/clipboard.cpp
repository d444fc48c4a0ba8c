#include "ui/desktop/session/clipboard.h"

#include "services/core/files.h"
#include "services/credentials/handover.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QPointer>
#include <QTimer>

namespace hpcdeck::desktop {
namespace {

// It gives its text only when someone pastes, so the secret is in no QVariant until then.
class SecretData : public QMimeData {
public:
    explicit SecretData(Secret secret) : m_secret(std::move(secret)) {}
    QStringList formats() const override { return {"text/plain", hint}; }

private:
    static constexpr auto hint = "x-kde-passwordManagerHint";

    QVariant retrieveData(const QString& format, QMetaType /*type*/) const override
    {
        if (format == hint) {
            return QByteArray("secret");
        }
        return format == "text/plain" ? m_secret.reveal().toByteArray() : QVariant();
    }

    Secret m_secret;
};

} // namespace

void copySecret(Secret secret, std::chrono::milliseconds life)
{
    auto* data = new SecretData(std::move(secret));
    QGuiApplication::clipboard()->setMimeData(data);
    // Once something else is copied, `data` is deleted, and these with it.
    const auto takeOff = [] { QGuiApplication::clipboard()->clear(); };
    QTimer::singleShot(life, data, takeOff);
    QObject::connect(qApp, &QCoreApplication::aboutToQuit, data, takeOff);
}

int holdInputOnClipboard()
{
    copySecret(Secret(readFile("/dev/stdin")), credentials::clipboardLife);
    QObject::connect(QGuiApplication::clipboard()->mimeData(), &QObject::destroyed, qApp,
                     &QCoreApplication::quit, Qt::QueuedConnection);
    return QGuiApplication::exec();
}

} // namespace hpcdeck::desktop
