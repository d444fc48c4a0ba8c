#include "ui/desktop/session/presence.h"

#include <QApplication>
#include <QWindow>

namespace hpcdeck::desktop {
namespace {

class Presence : public QObject {
public:
    Presence(QWidget& window, fleet::Watches& watches)
        : QObject(&window), m_window(window), m_watches(watches)
    {
    }

private:
    bool eventFilter(QObject* receiver, QEvent* event) override
    {
        // Input comes to the native window first, once for all its widgets.
        if (!receiver->isWindowType() || receiver != m_window.windowHandle()) {
            return false;
        }
        const QWindow& window = *m_window.windowHandle();
        switch (event->type()) {
        case QEvent::KeyPress:
        case QEvent::MouseButtonPress:
        case QEvent::MouseMove:
        case QEvent::Wheel: m_watches.touch(); break;
        // On another workspace it is not exposed, though not minimized either.
        case QEvent::Expose:
        case QEvent::WindowStateChange:
            m_watches.setVisible(window.isExposed() && !window.windowStates().testFlag(Qt::WindowMinimized));
            break;
        case QEvent::Hide: m_watches.setVisible(false); break;
        default: break;
        }
        return false;
    }

    QWidget& m_window;
    fleet::Watches& m_watches;
};

} // namespace

void followPresence(QWidget& window, fleet::Watches& watches)
{
    QApplication::instance()->installEventFilter(new Presence(window, watches));
}

} // namespace hpcdeck::desktop
