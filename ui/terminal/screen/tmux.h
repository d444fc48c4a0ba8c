#pragma once

#include <QTimer>

namespace hpcdeck::terminal {

// Inside tmux, asks it every few seconds whether any client shows our window. Elsewhere it does nothing.
class TmuxVisibility : public QObject {
public:
    explicit TmuxVisibility(std::function<void(bool visible)> tell);

private:
    void ask();

    std::function<void(bool)> m_tell;
    QTimer m_poll;
};

} // namespace hpcdeck::terminal
