#include "ui/desktop/pages/form_page.h"

#include "services/core/text.h"

#include <QLineEdit>

namespace hpcdeck {

FormPage::FormPage(Fleet& fleet)
    : m_fleet(fleet), m_title(new Text({}, "title", false)), m_trail(new Text({}, "muted", false)),
      m_obstacle(new Text({}, "muted", false)), m_steps(new QStackedWidget), m_task(new TaskPanel(fleet, true)),
      m_back(button("Back", [this] { go(m_steps->currentIndex() - 1); })), m_next(button(
                                                                               "Next", [this] { next(); }, "primary")),
      m_close(button("Close", [this] { Q_EMIT closed(m_steps->currentIndex() == m_titles.size() ? m_running : QString()); }))
{
    m_steps->addWidget(box(column({m_task})));
    QVBoxLayout* layout =
        column({row({m_title, Stretch(), m_trail}), m_steps, row({m_close, Stretch(), m_obstacle, m_back, m_next})}, apart);
    layout->setStretch(1, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    connect(&fleet, &Fleet::taskChanged, this, &FormPage::updateButtons);
}

bool FormPage::holdsUnplacedWork() const
{
    return m_fleet.task(m_running) != nullptr && m_fleet.task(m_running)->isRunning() && !m_fleet.summary(m_running);
}

void FormPage::addStep(const QString& title, QWidget* content)
{
    m_steps->insertWidget(static_cast<int>(m_titles.size()), content);
    m_titles << title;
}

void FormPage::begin(const QString& title, const QString& submitText, const QString& lastStep, int first)
{
    m_title->put(title);
    m_submitText = submitText;
    m_lastStep = lastStep;
    m_first = first;
    go(first);
}

void FormPage::go(int step)
{
    m_steps->setCurrentIndex(step);
    const QStringList titles = m_titles + QStringList(m_lastStep);
    m_trail->put(QString("Step %1 of %2: %3").arg(step - m_first + 1).arg(titles.size() - m_first).arg(titles[step]));
    updateButtons();
    if (auto* first = m_steps->currentWidget()->findChild<QLineEdit*>()) {
        first->setFocus();
    }
}

void FormPage::updateButtons()
{
    const int step = m_steps->currentIndex();
    const bool onTask = step == m_titles.size();
    const Task* task = m_fleet.task(m_running);
    const bool succeeded = onTask && task != nullptr && task->state() == Task::State::Done;
    m_back->setVisible(step > m_first && !onTask);
    m_next->setVisible(!onTask || (task != nullptr && !task->isRunning()));
    m_next->setText(onTask ? "Open " + m_running : step + 1 == m_titles.size() ? m_submitText : "Next");
    m_next->setEnabled(onTask || canLeave(step));
    m_obstacle->put(fontMetrics().elidedText(onTask ? QString() : obstacle(step), Qt::ElideRight, width() / 2));
    m_close->setVisible(!succeeded && !holdsUnplacedWork());
}

void FormPage::next()
{
    const int step = m_steps->currentIndex();
    if (step == m_titles.size()) {
        m_fleet.dismiss(m_running);
        Q_EMIT closed(m_running);
    } else if (step + 1 < m_titles.size()) {
        go(step + 1);
    } else if (Task* task = submit()) {
        m_running = subject();
        m_task->setSubject(m_running);
        connect(task, &Task::finished, this, [this, task, own = m_running] { own == m_running ? finish(*task) : void(); });
        go(step + 1);
    } else {
        go(showProblem(Error("Another operation is running on " + subject() + '.', {}, "Wait for it to end.")));
    }
}

void FormPage::finish(const Task& task)
{
    const std::optional<Error>& error = task.error();
    if (m_steps->currentIndex() != m_titles.size() || !error || task.resources()) {
        return;
    }
    m_fleet.dismiss(m_running);
    go(std::max(m_first, error->kind() == Error::Kind::Cancelled ? static_cast<int>(m_titles.size()) - 1 : showProblem(*error)));
}

} // namespace hpcdeck
