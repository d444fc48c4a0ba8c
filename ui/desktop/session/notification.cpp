#include "ui/desktop/session/notification.h"

#include "models/tasks/background.h"

#include <QDBusConnection>
#include <QDBusMessage>

namespace hpcdeck::desktop {

void notifyDesktop(const QString& title, const QString& text)
{
    // Reaching the bus for the first time blocks.
    tasks::waitingPool()->start([title, text] {
        QDBusMessage message =
            QDBusMessage::createMethodCall("org.freedesktop.Notifications", "/org/freedesktop/Notifications",
                                           "org.freedesktop.Notifications", "Notify");
        // The body is markup to the service.
        message.setArguments(
            {"hpcdeck", 0U, "hpcdeck", title, text.toHtmlEscaped(), QStringList(), QVariantMap(), -1});
        if (!qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS") ||
            !qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) {
            QDBusConnection::sessionBus().send(message);
        }
    });
}

} // namespace hpcdeck::desktop
