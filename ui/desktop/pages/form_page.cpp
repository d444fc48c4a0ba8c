#include "ui/desktop/pages/form_page.h"

#include "services/core/text.h"

#include <QLineEdit>

namespace hpcdeck::desktop {

FormPage::FormPage(fleet::Fleet& fleet)
    : m_fleet(fleet), m_title(new Text({}, "title", false)), m_trail(new Text({}, "muted", false)),
      m_obstacle(new Text({}, "muted", false)), m_steps(new QStackedWidget),
      m_card(new TaskCard(fleet.tasks(), true)),
      m_back(button("Back", [this] { go(m_steps->currentIndex() - 1); })),
      m_next(button(
          "Next", [this] { next(); }, "primary")),
      m_close(button("Close", [this] {
          Q_EMIT closed(m_steps->currentIndex() == m_titles.size() ? m_running : QString());
      }))
{
    m_steps->addWidget(box(column({m_card})));
    QVBoxLayout* layout = column(
        {row({m_title, Stretch(), m_trail}), m_steps, row({m_close, Stretch(), m_obstacle, m_back, m_next})},
        apart);
    layout->setStretch(1, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    connect(this, &FormPage::closed, this, [this] { m_isOpen = false; });
    connect(&fleet.tasks(), &tasks::TaskQueue::changed, this, &FormPage::updateButtons);
}

bool FormPage::holdsUnplacedWork() const
{
    return m_task && !m_task->isFinished() && !m_fleet.summary(m_running);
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
    m_isOpen = true;
    go(first);
}

void FormPage::go(int step)
{
    m_steps->setCurrentIndex(step);
    const QStringList titles = m_titles + QStringList(m_lastStep);
    m_trail->put(
        QString("Step %1 of %2: %3").arg(step - m_first + 1).arg(titles.size() - m_first).arg(titles[step]));
    updateButtons();
    if (auto* first = m_steps->currentWidget()->findChild<QLineEdit*>()) {
        first->setFocus();
    }
}

void FormPage::updateButtons()
{
    const int step = m_steps->currentIndex();
    const bool onTask = step == m_titles.size();
    const bool succeeded = onTask && m_task && m_task->state() == tasks::Task::State::Done;
    m_back->setVisible(step > m_first && !onTask);
    m_next->setVisible(!onTask || !m_task || m_task->isFinished());
    if (onTask) {
        m_next->setText("Open " + m_running);
    } else {
        m_next->setText(step + 1 == m_titles.size() ? m_submitText : "Next");
    }
    m_next->setEnabled(onTask || canLeave(step));
    m_obstacle->put(onTask ? QString() : obstacle(step));
    m_close->setVisible(!succeeded && !holdsUnplacedWork());
}

void FormPage::next()
{
    const int step = m_steps->currentIndex();
    if (step == m_titles.size()) {
        if (m_task) {
            m_fleet.tasks().dismiss(m_task);
        }
        Q_EMIT closed(m_running);
        return;
    }
    if (step + 1 == m_titles.size()) {
        startTask();
    }
    go(step + 1);
}

void FormPage::startTask()
{
    if (m_task) {
        disconnect(m_task, nullptr, this, nullptr);
    }
    m_task = submit();
    m_task->isShownInPlace = true;
    m_running = m_task->subject();
    m_card->setTask(m_task);
    connect(m_task, &tasks::Task::finished, this, &FormPage::finish);
}

void FormPage::finish()
{
    const std::optional<Error>& error = m_task->error();
    if (m_steps->currentIndex() != m_titles.size() || !error || m_task->resources()) {
        return;
    }
    const int lastStep = static_cast<int>(m_titles.size()) - 1;
    const int step = error->kind() == Error::Kind::Cancelled ? lastStep : showProblem(*error);
    go(std::max(m_first, step));
    // Once the form is closed, the cluster's page is the only place where the failure shows.
    if (isVisible()) {
        m_fleet.tasks().dismiss(m_task);
    }
}

} // namespace hpcdeck::desktop
