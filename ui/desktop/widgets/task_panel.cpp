#include "ui/desktop/widgets/task_panel.h"

#include "services/core/text.h"

namespace hpcdeck {

TaskPanel::TaskPanel(Fleet& fleet, bool fills)
    : m_fleet(fleet), m_fills(fills), m_mark(new Mark), m_title(new Text({}, "strong")), m_step(new Text({}, "muted", false)),
      m_why(new Text({}, "muted")), m_advice(new Text), m_warnings(new Text({}, "warning")), m_bar(new QProgressBar),
      m_cancel(button("Stop", [this] { m_fleet.task(m_subject)->cancel(); })),
      m_dismiss(button("Dismiss", [this] { m_fleet.dismiss(m_subject); })), m_question(new QuestionPanel),
      m_resources(new TableView("resources")), m_findings(new FindingList), m_findingsArea(scrolling(box(column({m_findings, Stretch()}))))
{
    m_title->setObjectName("task title");
    m_bar->setTextVisible(false);
    m_resources->setSelectionMode(QAbstractItemView::NoSelection);
    m_findingsArea->widget()->setAutoFillBackground(false);
    m_findingsArea->viewport()->setAutoFillBackground(false);
    QHBoxLayout* heading = row({m_mark, m_title, m_step, m_cancel, m_dismiss});
    heading->setStretch(1, 1);
    m_heading = box(heading);
    QVBoxLayout* layout = column({m_heading, m_bar, m_why, m_advice, m_question, m_resources, m_findingsArea, m_warnings});
    if (fills) {
        layout->setStretchFactor(m_resources, 1000);
        layout->setStretchFactor(m_question, 1000);
        layout->addStretch(1);
    } else {
        setProperty("role", "notice");
        layout->setContentsMargins(apart, near, apart, near);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    }
    setLayout(layout);
    m_clock.callOnTimeout(this, &TaskPanel::showTask);
    connect(&fleet, &Fleet::taskChanged, this, [this](const QString& subject) { subject == m_subject ? showTask() : void(); });
    hide();
}

void TaskPanel::setSubject(const QString& subject)
{
    m_subject = subject;
    showTask();
}

void TaskPanel::showTask()
{
    Task* task = m_fleet.task(m_subject);
    setVisible(task != nullptr && !task->wasDeclined());
    m_question->follow(task != nullptr ? &task->prompt() : nullptr);
    if (task == nullptr) {
        return;
    }
    const bool asking = task->prompt().question().has_value();
    const bool working = task->isRunning() && !asking;
    working ? m_clock.start(500) : m_clock.stop();
    const auto [done, all] = task->resourcesDone();
    m_heading->setVisible(!asking);
    m_bar->setVisible(working);
    m_bar->setRange(0, done < all ? all : 0);
    m_bar->setValue(done);
    m_cancel->setVisible(working);
    m_dismiss->setVisible(!task->isRunning() && !m_fills);
    m_resources->setVisible(all > 0 && !asking && (m_fills || working));
    m_resources->rows().setTable(task->resources());
    m_warnings->put(task->warnings().join('\n'));
    m_step->put((working && !task->currentStep().isEmpty() ? task->currentStep() + "… " : QString()) + duration(task->elapsedSeconds()));
    showOutcome(*task);
}

void TaskPanel::showOutcome(const Task& task)
{
    const std::optional<Error>& error = task.error();
    const QList<Finding>& findings = task.result().findings;
    m_title->put(task.headline().text);
    m_mark->setTone(task.headline().tone);
    m_why->put(error ? error->why().left(1500) : QString());
    m_advice->put(error ? error->advice() : QString());
    m_findings->setFindings(findings);
    m_findingsArea->setVisible(!findings.isEmpty());
    m_findingsArea->setFixedHeight(std::min<int>(220, 66 * static_cast<int>(findings.size())));
}

} // namespace hpcdeck
