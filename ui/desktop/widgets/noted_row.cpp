#include "ui/desktop/widgets/noted_row.h"

namespace hpcdeck::desktop {

void NotedRow::layOut(QHBoxLayout* controls, Text* note, int indent)
{
    m_controls = controls;
    m_noteText = note;
    m_indent = indent;
    controls->addStretch();
    m_both = row({controls});
    m_both->addWidget(note, 1);
    setLayout(m_both);
}

void NotedRow::resizeEvent(QResizeEvent* /*event*/)
{
    constexpr int narrowestNote = 200;
    const bool isNarrow = width() - m_controls->sizeHint().width() < narrowestNote;
    const QBoxLayout::Direction direction = isNarrow ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight;
    if (direction != m_both->direction()) {
        m_both->setDirection(direction);
        m_both->setSpacing(isNarrow ? 2 : near);
        m_noteText->setContentsMargins(isNarrow ? m_indent : 0, 0, 0, isNarrow ? tight : 0);
    }
}

} // namespace hpcdeck::desktop
