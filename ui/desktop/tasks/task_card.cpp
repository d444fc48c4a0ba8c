#include "ui/desktop/tasks/task_card.h"

#include "services/core/text.h"

#include <QFontDatabase>
#include <QScrollBar>

namespace hpcdeck::desktop {

TaskCard::TaskCard(tasks::TaskQueue& queue, bool fills)
    : m_fills(fills), m_mark(new Mark), m_title(new Text({}, "strong")), m_step(new Text({}, "muted", false)),
      m_why(new Text({}, "muted")), m_advice(new Text), m_warnings(new Text({}, "warning")),
      m_bar(new QProgressBar), m_cancel(button("Stop the task", [this] { m_task->cancel(); })),
      m_dismiss(button("Dismiss", [this, &queue] { queue.dismiss(m_task); })),
      m_resources(new TableView("progress")), m_output(new LogView("task output", "Output")),
      m_findings(new FindingList), m_findingsArea(scrolling(box(column({m_findings, Stretch()}))))
{
    m_title->setObjectName("card title");
    m_step->setObjectName("card step");
    m_bar->setTextVisible(false);
    m_resources->setSelectionMode(QAbstractItemView::NoSelection);
    m_findingsArea->widget()->setAutoFillBackground(false);
    m_findingsArea->viewport()->setAutoFillBackground(false);

    QHBoxLayout* heading = row({m_mark, m_title, m_step, m_cancel, m_dismiss});
    heading->setStretch(1, 1);
    QVBoxLayout* layout =
        column({heading, m_bar, m_why, m_advice, m_resources, m_output, m_findingsArea, m_warnings});
    if (fills) {
        layout->setStretchFactor(m_resources, 1000);
        layout->addStretch(1);
    } else {
        setProperty("role", "card");
        layout->setContentsMargins(apart, near, apart, near);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    }
    setLayout(layout);
    m_clock.callOnTimeout(this, &TaskCard::showTask);
}

void TaskCard::setTask(tasks::Task* task)
{
    if (m_task) {
        disconnect(m_task, nullptr, this, nullptr);
    }
    m_task = task;
    connect(task, &tasks::Task::changed, this, &TaskCard::showTask);
    showTask();
}

void TaskCard::showTask()
{
    if (!m_task) {
        m_clock.stop();
        return;
    }
    m_cancel->setVisible(!m_task->isFinished());
    m_dismiss->setVisible(m_task->isFinished() && !m_fills);
    m_warnings->put(m_task->warnings().join('\n'));
    showProgress();
    showOutput();
    showOutcome();
}

void TaskCard::showProgress()
{
    const bool working = m_task->isRunning() && !m_task->isAsking();
    if (working) {
        m_clock.start(500);
    } else {
        m_clock.stop();
    }
    const auto [done, all] = m_task->resourcesDone();
    m_bar->setVisible(working);
    m_bar->setRange(0, done < all ? all : 0);
    m_bar->setValue(done);
    m_resources->setVisible(all > 0 && !m_task->isAsking() && (m_fills || working));
    m_resources->rows().setTable(m_task->resources());
    const QString elapsed = m_task->isQueued() ? QString() : duration(m_task->elapsedSeconds());
    m_step->put((m_task->activity() + ' ' + elapsed).trimmed());
}

void TaskCard::showOutput()
{
    constexpr qsizetype mostLinesInSight = 14;
    const QStringList lines = m_task->outputLines();
    m_output->setVisible(!lines.isEmpty() && m_task->result().findings.isEmpty());
    m_output->showText(printableLines(lines.join('\n')));
    const int inSight = static_cast<int>(std::min(lines.size(), mostLinesInSight));
    m_output->setFixedHeight(inSight * m_output->fontMetrics().lineSpacing() + apart);
}

void TaskCard::showOutcome()
{
    const std::optional<Error>& error = m_task->error();
    const QList<Finding>& findings = m_task->result().findings;
    m_title->put(m_task->headline().text);
    m_mark->setTone(m_task->headline().tone);
    m_why->put(error ? error->why().left(1500) : QString());
    m_advice->put(error ? error->advice() : QString());
    m_findings->setFindings(findings);
    m_findingsArea->setVisible(!findings.isEmpty());
    m_findingsArea->setFixedHeight(std::min<int>(200, 66 * static_cast<int>(findings.size())));
}

} // namespace hpcdeck::desktop
