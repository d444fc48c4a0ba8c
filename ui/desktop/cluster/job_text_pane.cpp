#include "ui/desktop/cluster/job_text_pane.h"

#include "services/core/text.h"

#include <QButtonGroup>
#include <QLineEdit>
#include <QScrollBar>
#include <QShortcut>

namespace hpcdeck::desktop {

JobTextPane::JobTextPane(details::JobText& text)
    : m_text(text), m_view(new LogView("job text", "Output or script")), m_note(new Text({}, "muted", false))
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

    m_note->setObjectName("job text note");
    setLayout(column({line, m_view, m_note}));

    setFocusProxy(m_view);

    connect(&text, &details::JobText::changed, this, &JobTextPane::showText);
    showText();
}

void JobTextPane::showText()
{
    m_note->putVerbatim(m_text.note());
    m_note->setToolTip(Qt::convertFromPlainText(printable(m_text.note())));
    m_view->setPlaceholderText(prose(printableLines(m_text.absence())));
    m_view->showText(m_text.text(), m_text.kind() != details::JobText::Kind::Script);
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
