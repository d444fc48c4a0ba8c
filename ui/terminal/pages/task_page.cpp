#include "ui/terminal/pages/task_page.h"

#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

TaskPage::TaskPage(Deck& deck, tasks::Task* task) : Page(deck, task->subject()), m_task(task)
{
    connect(m_task, &tasks::Task::finished, this, &TaskPage::finish);
    // The key that has opened a form, or has answered the question before it, may be held.
    m_settling.setSingleShot(true);
    m_settling.start(std::chrono::milliseconds(750));
    connect(&m_task->prompt(), &tasks::Prompt::changed, &m_settling, qOverload<>(&QTimer::start));
}

// What fits in one line is said in one, on the page that the task was started from.
void TaskPage::finish()
{
    // Under another page it waits to be seen, and takes nothing away.
    if (!deck().isOnTop(this)) {
        return;
    }

    const std::optional<Error> error = m_task->error();
    if (m_task->wasDeclined() || (error && onRefusal && !m_task->resources())) {
        deck().close(this);
        if (error && !m_task->wasDeclined()) {
            onRefusal(*error);
        }
    } else if (!error && !m_task->resources() && m_task->result().findings.isEmpty() &&
               m_task->warnings().isEmpty() && m_task->outputLines().isEmpty()) {
        const tables::Cell outcome = m_task->headline();
        leave();
        deck().say(outcome.text, outcome.tone);
    }
}

void TaskPage::leave()
{
    deck().close(this);
    if (onLeave) {
        onLeave();
    }
}

QString TaskPage::note() const
{
    return m_task && !isAsking() && !m_task->isQueued() ? duration(m_task->elapsedSeconds()) : QString();
}

paint::Elements TaskPage::headLines(int width) const
{
    using namespace paint;
    const tables::Cell headline = m_task->headline();
    const QString text = m_task->isFinished() ? headline.text : m_task->activity();
    Elements head = wrapped(markOf(headline.tone) + ' ' + prose(text), width, headline.tone, 1);
    const auto [done, all] = m_task->resourcesDone();
    if (m_task->isRunning() && all > 0) {
        const Element count = words(QString("  %1 of %2").arg(done).arg(all));
        head.push_back(ftxui::hbox({words("   "), bar(static_cast<double>(done) / all, width - 16), count}));
    }
    return head;
}

paint::Elements TaskPage::bodyLines(int width) const
{
    using namespace paint;
    Elements lines;
    if (const std::optional<Error>& error = m_task->error()) {
        lines << wrapped(prose(error->why()), width, tables::Tone::Plain, 3)
              << wrapped(prose(error->advice()), width, tables::Tone::Plain, 3);
    }
    lines << wrapped(prose(m_task->warnings().join('\n')), width, tables::Tone::Warning, 3);
    for (const Finding& finding : m_task->result().findings) {
        lines << linesOf(finding, width);
    }
    lines.push_back(words({}));
    // What is being worked on, or has failed, comes first.
    const tables::SharedTable resources = m_task->resources();
    for (const tables::Tone tone :
         {tables::Tone::Bad, tables::Tone::Busy, tables::Tone::Muted, tables::Tone::Good}) {
        for (int row = 0; resources && row < resources->rowCount(); ++row) {
            if (const tables::Cell state = resources->cell(row, 0); state.tone == tone) {
                lines.push_back(
                    ftxui::hbox({words("   " + fitted(markOf(tone) + ' ' + state.text, 18), tone),
                                 words(fitted(resources->cell(row, 1).text, 9), tables::Tone::Muted),
                                 words(fitted(resources->cell(row, 2).text, width - 30))}));
            }
        }
    }
    return lines << wrapped(m_task->outputLines().join('\n'), width, tables::Tone::Plain, 3);
}

paint::Element TaskPage::draw(QSize size)
{
    if (!m_task) {
        return paint::words({});
    }
    if (m_task->prompt().form() != nullptr) {
        return m_form.draw(m_task->prompt(), size);
    }
    if (const std::optional<Question>& question = m_task->prompt().question()) {
        return m_question.draw(*question, size);
    }
    const paint::Elements head = headLines(size.width() - 1);
    const paint::Elements body = bodyLines(size.width() - 1);
    const int room = size.height() - static_cast<int>(head.size());
    // Output is followed at its end, unless the operator has scrolled back.
    const bool wasAtEnd = m_scroll.top + room >= m_lines;
    m_lines = static_cast<int>(body.size());
    if (wasAtEnd && m_task->isRunning() && !m_task->resources()) {
        m_scroll.top = m_lines;
    }
    return ftxui::vbox({ftxui::vbox(head), m_scroll.window(body, room)});
}

QList<Binding> TaskPage::bindings()
{
    if (isAsking() && m_task->prompt().form() != nullptr) {
        return m_form.bindings(m_task->prompt().question().value_or(Question()));
    }
    if (isAsking()) {
        return m_question.bindings(m_task->prompt().question().value_or(Question()));
    }
    if (m_task && !m_task->isFinished()) {
        return {{"x", "stop", [this] { m_task->cancel(); }},
                {"esc", m_task->isQueued() ? "leave it queued" : "leave it running", [this] { leave(); }}};
    }
    return {{"enter", "go on", [this] { leave(); }}, {"esc", "back", [this] { leave(); }, false}};
}

bool TaskPage::take(const Key& key)
{
    if (isAsking() && m_task->prompt().form() != nullptr) {
        m_form.take(key, m_task->prompt(), !m_settling.isActive());
    } else if (isAsking()) {
        m_question.take(key, m_task->prompt());
    } else {
        paint::Scroll::move(key.name, m_scroll.top, m_lines, 10);
    }
    return true;
}

} // namespace hpcdeck::terminal
