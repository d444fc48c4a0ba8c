#include "ui/desktop/widgets/log_view.h"

#include <QScrollBar>

namespace hpcdeck::desktop {

LogView::LogView(const QString& name, const QString& accessibleName)
{
    setObjectName(name);
    setAccessibleName(accessibleName);
    setProperty("role", "code");
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);

    // Long lines are wrapped only as they come into sight, which moves the end.
    QScrollBar* bar = verticalScrollBar();
    connect(bar, &QScrollBar::actionTriggered, this,
            [this, bar] { m_staysAtEnd = bar->sliderPosition() == bar->maximum(); });
    connect(this, &QPlainTextEdit::selectionChanged, this,
            [this] { m_staysAtEnd = m_staysAtEnd && !textCursor().hasSelection(); });
    connect(
        bar, &QScrollBar::rangeChanged, this,
        [this, bar] {
            if (m_staysAtEnd) {
                bar->setValue(bar->maximum());
            }
        },
        Qt::QueuedConnection);
}

void LogView::showText(const QString& text, bool followsEnd)
{
    const QString before = std::exchange(m_shown, text);
    viewport()->update();
    if (before == m_shown) {
        return;
    }
    QScrollBar& bar = *verticalScrollBar();
    const int position = bar.value();
    const bool staysAtEnd = (m_staysAtEnd || before.isEmpty()) && followsEnd;
    // Only what differs is replaced, which keeps a selection and is quick.
    const qsizetype same =
        std::mismatch(before.cbegin(), before.cend(), m_shown.cbegin(), m_shown.cend()).first -
        before.cbegin();
    if (same == 0) {
        setPlainText(m_shown);
    } else {
        QTextCursor cursor(document());
        cursor.setPosition(static_cast<int>(same));
        cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
        cursor.insertText(m_shown.sliced(same));
    }
    bar.setValue(staysAtEnd ? bar.maximum() : position);
    m_staysAtEnd = staysAtEnd;
}

} // namespace hpcdeck::desktop
