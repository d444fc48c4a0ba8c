#include "ui/terminal/pages/task_page.h"

#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck {

TaskPage::TaskPage(Deck& deck, const QString& subject) : Page(deck, subject), m_task(deck.fleet().task(subject))
{
    connect(m_task, &Task::finished, this, &TaskPage::finish);
}

// What fits in one line is said in one, on the page that the task was started from.
void TaskPage::finish()
{
    const std::optional<Error> error = m_task->error();
    if (m_task->wasDeclined() || (error && onRefusal && !m_task->resources())) {
        deck().close(this);
        m_task->wasDeclined() || !error ? void() : onRefusal(*error);
    } else if (!error && !m_task->resources() && m_task->result().findings.isEmpty() && m_task->warnings().isEmpty()) {
        const Cell outcome = m_task->headline();
        leave();
        deck().say(outcome.text, outcome.tone);
    }
}

void TaskPage::leave()
{
    deck().close(this);
    onLeave ? onLeave() : void();
}

QString TaskPage::note() const
{
    return m_task && !isAsking() ? duration(m_task->elapsedSeconds()) : QString();
}

paint::Element TaskPage::draw(QSize size)
{
    using namespace paint;
    if (!m_task) {
        return words({});
    }
    if (const std::optional<Question>& question = m_task->prompt().question()) {
        return m_question.draw(*question, size);
    }
    const int width = size.width() - 1;
    const Cell headline = m_task->headline();
    const auto [done, all] = m_task->resourcesDone();
    Elements head =
        wrapped(markOf(headline.tone) + ' ' +
                    (m_task->isRunning() ? (m_task->currentStep().isEmpty() ? "Starting" : m_task->currentStep()) + "…" : headline.text),
                width, headline.tone, 1);
    if (m_task->isRunning() && all > 0) {
        head.push_back(
            ftxui::hbox({words("   "), bar(static_cast<double>(done) / all, width - 16), words(QString("  %1 of %2").arg(done).arg(all))}));
    }

    Elements lines;
    if (const std::optional<Error>& error = m_task->error()) {
        lines << wrapped(error->why(), width, Tone::Plain, 3) << wrapped(error->advice(), width, Tone::Plain, 3);
    }
    lines << wrapped(m_task->warnings().join('\n'), width, Tone::Warning, 3);
    for (const Finding& finding : m_task->result().findings) {
        lines << linesOf(finding, width);
    }
    lines.push_back(words({}));
    // What is being worked on, or has failed, comes first.
    const SharedTable resources = m_task->resources();
    for (const Tone tone : {Tone::Bad, Tone::Busy, Tone::Muted, Tone::Good}) {
        for (int row = 0; resources && row < resources->rowCount(); ++row) {
            if (const Cell state = resources->cell(row, 0); state.tone == tone) {
                lines.push_back(ftxui::hbox({words("   " + fitted(markOf(tone) + ' ' + state.text, 18), tone),
                                             words(fitted(resources->cell(row, 1).text, 9), Tone::Muted),
                                             words(fitted(resources->cell(row, 2).text, width - 30))}));
            }
        }
    }
    m_lines = static_cast<int>(lines.size());
    return ftxui::vbox({ftxui::vbox(head), m_scroll.window(lines, size.height() - static_cast<int>(head.size()))});
}

QList<Binding> TaskPage::bindings()
{
    if (isAsking()) {
        return m_question.bindings(m_task->prompt().question().value_or(Question()));
    }
    if (m_task && m_task->isRunning()) {
        return {{"x", "stop", [this] { m_task->cancel(); }}, {"esc", "leave it running", [this] { leave(); }}};
    }
    return {{"enter", "go on", [this] { leave(); }}, {"esc", "back", [this] { leave(); }, false}};
}

bool TaskPage::take(const Key& key)
{
    isAsking() ? m_question.take(key, m_task->prompt()) : void(paint::Scroll::move(key.name, m_scroll.top, m_lines, 10));
    return true;
}

} // namespace hpcdeck
