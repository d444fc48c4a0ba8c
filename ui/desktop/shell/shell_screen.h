#pragma once

#include <QColor>
#include <QKeyEvent>
#include <deque>
#include <functional>
#include <memory>
#include <vterm.h>

namespace hpcdeck::desktop {

// What a terminal shows, and what its keys send. libvterm does the emulation.
class ShellScreen {
public:
    struct Cell {
        QString text;  // Empty for a blank.
        int width = 1; // 0 for the second half of a wide character.
        QColor ink;    // Invalid for the theme's own.
        QColor paper;
        bool isBold = false;
        bool isUnderlined = false;
        bool isReversed = false;
    };

    // The size is in columns and rows. `send` gets what goes to the program.
    ShellScreen(QSize size, std::function<void(QByteArrayView)> send);
    ShellScreen(const ShellScreen&) = delete;
    ShellScreen& operator=(const ShellScreen&) = delete;

    void print(const QByteArray& bytes);
    void press(const QKeyEvent& key);
    void type(const QString& text);
    void paste(QString text);
    void resize(QSize size);

    QSize size() const;
    // The lines that have scrolled off the top have rows below 0.
    int linesAbove() const { return static_cast<int>(m_above.size()); }
    Cell cellAt(QPoint place) const;
    // From the one place up to the other, without the blanks at the lines' ends.
    QString textBetween(QPoint from, QPoint to) const;
    std::optional<QPoint> cursor() const;

private:
    static const VTermScreenCallbacks& callbacks();

    std::function<void(QByteArrayView)> m_send;
    std::unique_ptr<VTerm, void (*)(VTerm*)> m_terminal;
    VTermScreen* m_screen;
    std::deque<std::vector<VTermScreenCell>> m_above;
    bool m_showsCursor = true;
};

} // namespace hpcdeck::desktop
