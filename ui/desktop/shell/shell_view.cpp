#include "ui/desktop/shell/shell_view.h"

#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/look.h"
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>

namespace hpcdeck::desktop {
namespace {

constexpr QSize firstSize(80, 24);

bool comesBefore(QPoint one, QPoint other)
{
    return std::pair(one.y(), one.x()) < std::pair(other.y(), other.x());
}

} // namespace

ShellView::ShellView(const QStringList& words)
    : m_screen(firstSize, [this](QByteArrayView bytes) { m_pty.write(bytes); }), m_pty(words, firstSize)
{
    setObjectName("shell");
    setAccessibleName("Terminal");
    setAttribute(Qt::WA_InputMethodEnabled);
    setFocusPolicy(Qt::StrongFocus);
    setFrameShape(NoFrame);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setViewportMargins(near, near, 0, near);
    viewport()->setCursor(Qt::IBeamCursor);
    verticalScrollBar()->setRange(0, 0);
    connect(&m_pty, &Pty::printed, this, &ShellView::print);
    connect(&m_pty, &Pty::ended, this, &ShellView::ended);
}

QString ShellView::text() const
{
    return m_screen.textBetween({}, {0, m_screen.size().height()});
}

// The scroll bar's value is the row at the top.
void ShellView::print(const QByteArray& bytes)
{
    const int before = m_screen.linesAbove();
    m_screen.print(bytes);
    QScrollBar& bar = *verticalScrollBar();
    const int scrolled = m_screen.linesAbove() - before;
    bar.setMinimum(-m_screen.linesAbove());
    bar.setValue(bar.value() < 0 ? bar.value() - scrolled : 0);
    m_anchor.ry() -= scrolled;
    m_pointer.ry() -= scrolled;
    viewport()->update();
}

// The window's shortcuts are the program's here.
bool ShellView::event(QEvent* event)
{
    if (event->type() == QEvent::ShortcutOverride) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

void ShellView::keyPressEvent(QKeyEvent* event)
{
    const bool isOurs = event->modifiers() == (Qt::ControlModifier | Qt::ShiftModifier);
    const bool isPaging = event->modifiers() == Qt::ShiftModifier &&
                          (event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown);
    if (isOurs && event->key() == Qt::Key_C) {
        copy();
    } else if (isOurs && event->key() == Qt::Key_V) {
        paste();
    } else if (isOurs && event->key() == Qt::Key_Backtab) {
        QAbstractScrollArea::focusNextPrevChild(false);
    } else if (isPaging) {
        verticalScrollBar()->triggerAction(event->key() == Qt::Key_PageUp ? QScrollBar::SliderPageStepSub
                                                                          : QScrollBar::SliderPageStepAdd);
    } else {
        m_screen.press(*event);
        if (!event->text().isEmpty()) {
            verticalScrollBar()->setValue(0);
        }
    }
}

void ShellView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        m_anchor = m_pointer = placeAt(event->position());
        viewport()->update();
    }
}

void ShellView::mouseMoveEvent(QMouseEvent* event)
{
    m_pointer = placeAt(event->position());
    viewport()->update();
}

void ShellView::contextMenuEvent(QContextMenuEvent* event)
{
    popUp(this, event->globalPos(), [this](QMenu& menu) {
        addItem(menu, "Copy", [this] { copy(); })->setEnabled(m_anchor != m_pointer);
        addItem(menu, "Paste", [this] { paste(); });
    });
}

void ShellView::resizeEvent(QResizeEvent* /*event*/)
{
    const QSize cells(static_cast<int>(viewport()->width() / cellSize().width()),
                      static_cast<int>(viewport()->height() / cellSize().height()));
    m_screen.resize(cells.expandedTo({2, 2}));
    m_pty.resize(m_screen.size());
    verticalScrollBar()->setPageStep(cells.height());
}

void ShellView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(viewport());
    const int top = verticalScrollBar()->value();
    painter.translate(0, -top * cellSize().height());
    for (int row = top; row < top + m_screen.size().height(); ++row) {
        for (int column = 0; column < m_screen.size().width(); ++column) {
            paintCell(painter, {column, row});
        }
    }
}

void ShellView::paintCell(QPainter& painter, QPoint place) const
{
    const ShellScreen::Cell cell = m_screen.cellAt(place);
    const auto [first, last] = selection();
    const bool isSelected = !comesBefore(place, first) && comesBefore(place, last);
    const bool isReversed = cell.isReversed != (isSelected || (hasFocus() && m_screen.cursor() == place));
    QColor ink = cell.ink.isValid() ? cell.ink : palette().text().color();
    QColor paper = cell.paper.isValid() ? cell.paper : palette().base().color();
    if (isReversed) {
        std::swap(ink, paper);
    }
    const QSizeF size = cellSize();
    const QRectF area(place.x() * size.width(), place.y() * size.height(), cell.width * size.width(),
                      size.height());
    if (isReversed || cell.paper.isValid()) {
        painter.fillRect(area, paper);
    }
    if (!cell.text.isEmpty()) {
        QFont style = font();
        style.setBold(cell.isBold);
        style.setUnderline(cell.isUnderlined);
        painter.setFont(style);
        painter.setPen(ink);
        painter.drawText(QPointF(area.left(), area.top() + fontMetrics().ascent()), cell.text);
    }
}

QSizeF ShellView::cellSize() const
{
    return QSizeF(fontMetrics().horizontalAdvance('m'), fontMetrics().height());
}

QPoint ShellView::placeAt(QPointF pointer) const
{
    const int column = std::clamp(qRound(pointer.x() / cellSize().width()), 0, m_screen.size().width());
    return {column, qFloor(pointer.y() / cellSize().height()) + verticalScrollBar()->value()};
}

std::pair<QPoint, QPoint> ShellView::selection() const
{
    return std::minmax(m_anchor, m_pointer, comesBefore);
}

void ShellView::copy() const
{
    QGuiApplication::clipboard()->setText(m_screen.textBetween(selection().first, selection().second));
}

void ShellView::paste()
{
    m_screen.paste(QGuiApplication::clipboard()->text());
    verticalScrollBar()->setValue(0);
}

} // namespace hpcdeck::desktop
