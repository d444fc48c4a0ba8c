#pragma once

#include "ui/desktop/shell/pty.h"
#include "ui/desktop/shell/shell_screen.h"
#include <QAbstractScrollArea>

namespace hpcdeck::desktop {

// A terminal with a program in it. It takes every key but Ctrl+Shift+C, V and Tab, and Shift+Page Up and
// Down.
class ShellView : public QAbstractScrollArea {
    Q_OBJECT
    Q_PROPERTY(QString text READ text)

public:
    // Throws where the program cannot be started.
    explicit ShellView(const QStringList& words);

    // What is on its screen.
    QString text() const;

Q_SIGNALS:
    void ended();

private:
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool /*next*/) override { return false; }
    void keyPressEvent(QKeyEvent* event) override;
    void inputMethodEvent(QInputMethodEvent* event) override { m_screen.type(event->commitString()); }
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

    void print(const QByteArray& bytes);
    void paintCell(QPainter& painter, QPoint place) const;
    QSizeF cellSize() const;
    QPoint placeAt(QPointF pointer) const;
    // Its first and its last place, in reading order.
    std::pair<QPoint, QPoint> selection() const;
    void copy() const;
    void paste();

    ShellScreen m_screen;
    Pty m_pty;
    QPoint m_anchor;
    QPoint m_pointer;
};

} // namespace hpcdeck::desktop
