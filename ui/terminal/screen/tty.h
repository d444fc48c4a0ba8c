#pragma once

#include "services/core/files.h"
#include "ui/terminal/screen/keys.h"

#include <QSize>
#include <QSocketNotifier>
#include <QTimer>

#include <ftxui/dom/elements.hpp>

namespace hpcdeck::terminal {

// The terminal: its raw keys, its second screen, and the signals about it. Whatever ends the program, it is
// left as it was found. Only one may exist at a time.
class Tty : public QObject {
public:
    // Throws where there is no terminal that it can draw on.
    Tty();
    ~Tty() override;

    QSize size() const;
    // Sends only the lines that differ from the last frame's.
    void draw(const ftxui::Element& frame);

    // Gives the terminal back, for another program or for good; and takes it again.
    void leave();
    void enter();
    void takeMouse();
    bool isOurs() const { return m_entered; }
    // Stops the program, as Ctrl-Z does.
    void suspend();

    std::function<void(const QList<Key>&)> onKeys;
    std::function<void()> onResize;
    // With the signal that asks the program to end.
    std::function<void(int)> onEnd;

private:
    void readKeys();
    void readSignal();

    Descriptor m_signalReader;
    Descriptor m_signalWriter;
    std::optional<QSocketNotifier> m_signals;
    QSocketNotifier m_input;
    KeyReader m_reader;
    QTimer m_escapePause;
    QByteArrayList m_lines;
    bool m_entered = false;
    bool m_takesMouse = false;
};

} // namespace hpcdeck::terminal
