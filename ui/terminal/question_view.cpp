#include "ui/terminal/question_view.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"

namespace hpcdeck::terminal {
namespace {

bool isTyped(const Question& question)
{
    return question.kind == Question::Kind::Secret || !question.word.isEmpty();
}

} // namespace

void QuestionView::follow(const Question& question)
{
    if (std::exchange(m_asked, question.title) != question.title) {
        m_typed = LineEditor({}, question.kind == Question::Kind::Secret);
        m_scroll = {};
    }
}

paint::Element QuestionView::draw(const Question& question, QSize size)
{
    using namespace paint;
    follow(question);
    const int width = size.width() - 1;
    Elements head = wrapped(question.title, width, tables::Tone::Plain, 1);
    std::transform(head.begin(), head.end(), head.begin(), ftxui::bold);
    Elements body = wrapped(question.detail, width, tables::Tone::Plain, 1);
    body << wrapped(question.command.isEmpty() ? QString() : "$ " + question.command, width,
                    tables::Tone::Busy, 3);
    for (const Change& change : question.changes) {
        body.push_back(ftxui::hbox({words("   " + fitted(change.verb(), 9), tables::toneOf(change.action)),
                                    words(fitted(change.title, width - 12))}));
    }
    // What would be lost stays in sight, however long the plan is.
    Elements foot = wrapped(question.warnings.join('\n'), width, tables::Tone::Warning, 1);
    foot.resize(std::min<size_t>(foot.size(), static_cast<size_t>(size.height() / 3)));
    foot << wrapped(question.changes.isEmpty() ? QString() : "Plan: " + tables::sumOf(question.changes) + '.',
                    width, tables::Tone::Plain, 1);
    QString label = ' ' + details::verbOf(question) + "? [y/n]";
    if (isTyped(question)) {
        label = question.word.isEmpty() ? " > " : " Type " + question.word + " to go on: ";
    }
    foot.push_back(
        ftxui::hbox({strong(label), isTyped(question) ? m_typed.draw(width - widthOf(label)) : words({})}));

    m_lines = static_cast<int>(body.size());
    const int room = std::min(size.height() - static_cast<int>(head.size() + foot.size()) - 2, m_lines);
    const Element shown = m_scroll.window(body, room);
    const int below = m_lines - room - m_scroll.top;
    return ftxui::vbox(
        {ftxui::vbox(head), words({}), shown,
         words(below > 0 ? QString("   ↓ %1 more").arg(below) : QString(), tables::Tone::Muted),
         ftxui::vbox(foot)});
}

QList<Binding> QuestionView::bindings(const Question& question) const
{
    return {{isTyped(question) ? "enter" : "y", details::verbOf(question).toLower()},
            {isTyped(question) ? "esc" : "n", "cancel"},
            {"↑↓", "scroll"}};
}

void QuestionView::take(const Key& key, tasks::Prompt& prompt)
{
    const Question question = prompt.question().value_or(Question());
    follow(question);
    const bool typed = isTyped(question);
    const bool agrees =
        typed ? key.name == "enter" && (question.word.isEmpty() || m_typed.text() == question.word)
              : key.name == "y";
    if (agrees || key.name == "esc" || (!typed && key.name == "n")) {
        m_asked.clear();
        prompt.answer({agrees, Secret(m_typed.release())});
    } else if (!typed || key.name == "up" || key.name == "down" || key.name.startsWith("pg")) {
        paint::Scroll::move(key.name, m_scroll.top, m_lines, 10);
    } else {
        m_typed.take(key);
    }
}

} // namespace hpcdeck::terminal
