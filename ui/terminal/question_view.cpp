#include "ui/terminal/question_view.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {
namespace {

paint::Elements lossLines(const Question& question, int width, int most)
{
    using namespace paint;
    const QStringList losses = details::lossesOf(question);
    if (losses.isEmpty()) {
        return {};
    }
    Elements lines{words({}), strong(' ' + markOf(tables::Tone::Bad) + ' ' + details::lossesTitleOf(question),
                                     tables::Tone::Bad)};
    lines << wrapped(prose(losses.join('\n')), width, tables::Tone::Bad, 3);
    lines.resize(std::min<size_t>(lines.size(), static_cast<size_t>(std::max(most, 3))));
    return lines;
}

} // namespace

QuestionView::QuestionView(Deck& deck) : m_deck(deck)
{
    // Longer than a key is held before it repeats.
    m_settling.setInterval(std::chrono::milliseconds(750));
    m_settling.setSingleShot(true);
    m_settling.callOnTimeout([&deck] { deck.update(); });
}

void QuestionView::follow(const Question& question)
{
    if (std::exchange(m_asked, question.title) != question.title) {
        m_typed = LineEditor({}, question.kind == Question::Kind::Secret);
        m_scroll = {};
        m_isDrawn = false;
        if (m_deck.wasLastAtQuestion()) {
            m_settling.start();
        }
    }
}

// Whoever has typed a text means this question.
bool QuestionView::isReady(const Question& question) const
{
    return m_asked == question.title && (!m_settling.isActive() || !m_typed.text().isEmpty());
}

paint::Element QuestionView::draw(const Question& question, QSize size)
{
    using namespace paint;
    follow(question);
    m_isDrawn = true;
    const int width = size.width() - 1;
    Elements head = wrapped(question.title, width, tables::Tone::Plain, 1);
    std::transform(head.begin(), head.end(), head.begin(), ftxui::bold);
    // What will be lost stays in sight, however long the plan is.
    const Elements losses = lossLines(question, width, size.height() / 2 - 1);
    const Elements outline = wrapped(prose(details::outlineOf(question)), width, tables::Tone::Plain, 1);
    Elements body;
    const bool isShort = std::ssize(outline) <= size.height() / 4;
    (isShort ? head : body) << outline;
    head << losses;
    body << wrapped(question.command.isEmpty() ? QString() : "$ " + question.command, width,
                    tables::Tone::Busy, 3);
    for (const Change& change : details::gravestFirst(question.changes)) {
        body.push_back(ftxui::hbox({words("   " + fitted(change.verb(), 9), tables::toneOf(change.action)),
                                    words(fitted(change.title, width - 12))}));
    }
    Elements foot;
    QString label = ' ' + details::verbOf(question) + "? [y/n]";
    if (!question.choices.isEmpty()) {
        label = ' ' + details::keysOf(question);
    } else if (question.isTyped()) {
        label = question.word.isEmpty() ? " > " : " Type " + question.word + " to go on: ";
    }
    if (!question.isTyped() && !isReady(question)) {
        label = " ...";
    }
    foot.push_back(
        ftxui::hbox({strong(label), question.isTyped() ? m_typed.draw(width - widthOf(label)) : words({})}));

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
    QList<Binding> keys;
    // The foot is drawn before the question.
    if (m_asked == question.title ? !isReady(question) : m_deck.wasLastAtQuestion()) {
        return keys;
    }
    if (question.kind != Question::Kind::Choice) {
        keys << Binding{question.isTyped() ? "enter" : "y", details::verbOf(question).toLower()};
    }
    for (const Choice& choice : question.choices) {
        keys << Binding{choice.key, choice.title.toLower()};
    }
    return keys << Binding{question.isTyped() ? "esc" : "n", "cancel"} << Binding{"↑↓", "scroll"};
}

void QuestionView::take(const Key& key, tasks::Prompt& prompt)
{
    const Question question = prompt.question().value_or(Question());
    follow(question);
    const bool typed = question.isTyped();
    const bool agrees =
        typed ? key.name == "enter" && (question.word.isEmpty() || m_typed.text() == question.word)
              : key.name == "y" && question.kind != Question::Kind::Choice;
    const auto isPressed = [&](const Choice& choice) { return choice.key == key.name; };
    const bool chooses = std::any_of(question.choices.begin(), question.choices.end(), isPressed);
    const bool answers = chooses || agrees || key.name == "esc" || (!typed && key.name == "n");
    if (answers && (!m_isDrawn || !isReady(question))) {
        m_settling.start();
    } else if (answers) {
        m_asked.clear();
        prompt.answer({chooses || agrees, Secret(m_typed.release()), chooses ? key.name : QString()});
    } else if (!typed || key.name == "up" || key.name == "down" || key.name.startsWith("pg")) {
        paint::Scroll::move(key.name, m_scroll.top, m_lines, 10);
    } else {
        m_typed.take(key);
    }
}

} // namespace hpcdeck::terminal
