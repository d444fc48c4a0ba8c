#include "ui/desktop/cluster/job_text_pane.h"

#include "services/core/text.h"

#include <QButtonGroup>
#include <QLineEdit>
#include <QScrollBar>
#include <QShortcut>

namespace hpcdeck::desktop {

JobTextPane::JobTextPane(details::JobText& text)
    : m_text(text), m_view(new QPlainTextEdit), m_note(new Text({}, "muted", false))
{
    using Kind = details::JobText::Kind;
    auto* kinds = new QButtonGroup(this);
    QHBoxLayout* line = row({}, tight);
    for (const auto& [title, kind] :
         {std::pair{"Output", Kind::Output}, {"Errors", Kind::Errors}, {"Script", Kind::Script}}) {
        QPushButton* choice = button(
            title, [&text, chosen = kind] { text.choose(chosen); }, "view");
        choice->setCheckable(true);
        choice->setChecked(kind == text.kind());
        kinds->addButton(choice);
        line->addWidget(choice);
    }

    auto* search = new QLineEdit;
    search->setObjectName("text search");
    search->setAccessibleName("Search");
    search->setPlaceholderText("Search");
    search->setToolTip("Enter finds the lines that hold this, in the whole file.");
    search->setClearButtonEnabled(true);
    search->setMinimumWidth(80);
    line->addWidget(search, 1);
    connect(search, &QLineEdit::returnPressed, this, [&text, search] { text.setSearch(search->text()); });
    connect(search, &QLineEdit::textChanged, this, [&text](const QString& typed) {
        if (typed.isEmpty()) {
            text.setSearch({});
        }
    });
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, search,
            qOverload<>(&QWidget::setFocus));

    m_view->setObjectName("job text");
    m_view->setAccessibleName("Output or script");
    m_view->setProperty("role", "code");
    m_view->setReadOnly(true);
    m_view->setUndoRedoEnabled(false);
    m_view->setTabChangesFocus(true);
    m_note->setObjectName("job text note");
    setLayout(column({line, m_view, m_note}));

    // Long lines are wrapped only as they come into sight, which moves the end.
    QScrollBar* bar = m_view->verticalScrollBar();
    connect(bar, &QScrollBar::actionTriggered, this,
            [this, bar] { m_staysAtEnd = bar->sliderPosition() == bar->maximum(); });
    connect(m_view, &QPlainTextEdit::selectionChanged, this,
            [this] { m_staysAtEnd = m_staysAtEnd && !m_view->textCursor().hasSelection(); });
    connect(
        bar, &QScrollBar::rangeChanged, this,
        [this, bar] {
            if (m_staysAtEnd) {
                bar->setValue(bar->maximum());
            }
        },
        Qt::QueuedConnection);
    setFocusProxy(m_view);

    connect(&text, &details::JobText::changed, this, &JobTextPane::showText);
    showText();
}

void JobTextPane::showText()
{
    m_note->putVerbatim(m_text.note());
    m_note->setToolTip(Qt::convertFromPlainText(printable(m_text.note())));
    m_view->setPlaceholderText(prose(printableLines(m_text.absence())));
    const QString before = std::exchange(m_shown, m_text.text());
    m_view->viewport()->update();
    if (before == m_shown) {
        return;
    }

    QScrollBar& bar = *m_view->verticalScrollBar();
    const int position = bar.value();
    const bool staysAtEnd =
        (m_staysAtEnd || before.isEmpty()) && m_text.kind() != details::JobText::Kind::Script;
    // Only what differs is replaced, which keeps a selection and is quick.
    const qsizetype same =
        std::mismatch(before.cbegin(), before.cend(), m_shown.cbegin(), m_shown.cend()).first -
        before.cbegin();
    if (same == 0) {
        m_view->setPlainText(m_shown);
    } else {
        QTextCursor cursor(m_view->document());
        cursor.setPosition(static_cast<int>(same));
        cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
        cursor.insertText(m_shown.sliced(same));
    }
    bar.setValue(staysAtEnd ? bar.maximum() : position);
    m_staysAtEnd = staysAtEnd;
    markMatches();
}

void JobTextPane::markMatches()
{
    constexpr qsizetype mostMarks = 2000;
    QList<QTextEdit::ExtraSelection> marks;
    QTextCharFormat format;
    format.setBackground(blend(colourOf(tables::Tone::Warning), palette().base().color(), 0.7));
    for (QTextCursor found = m_view->document()->find(m_text.search());
         !found.isNull() && marks.size() < mostMarks;
         found = m_view->document()->find(m_text.search(), found)) {
        marks.append({found, format});
    }
    m_view->setExtraSelections(marks);
}

} // namespace hpcdeck::desktop
