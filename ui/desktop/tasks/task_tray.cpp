#include "ui/desktop/tasks/task_tray.h"

#include "models/details/alert_details.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"
#include <QShortcut>

namespace hpcdeck::desktop {
namespace {

bool hasMoreToSay(const tasks::Task& task)
{
    const bool hasNotes = !task.result().findings.isEmpty() || !task.warnings().isEmpty();
    return !task.outputLines().isEmpty() || task.state() == tasks::Task::State::Failed ||
           (task.isFinished() && hasNotes);
}

} // namespace

TaskTray::TaskTray(fleet::Fleet& fleet, QWidget& page)
    : m_fleet(fleet), m_mark(new Mark), m_title(new Text({}, "strong", false)),
      m_step(new Text({}, "muted", false)), m_bar(new QProgressBar),
      m_answer(button("Answer", {}, "primary")), m_dismiss(button("Dismiss", {}, "view")),
      m_details(button("Tasks", {}, "view")),
      m_alerts(button(
          "Alerts", [this] { openLink(this, {.view = "alerts"}); }, "view")),
      m_sheet(new TaskSheet(page, fleet.tasks())), m_layer(new QuestionLayer(page))
{
    setObjectName("tray");
    m_title->setObjectName("task title");
    m_step->setObjectName("task step");
    m_alerts->setObjectName("alert status");
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(100);
    m_details->setCheckable(true);
    m_details->setToolTip("Show or hide the tasks (Ctrl+T)");
    m_answer->setToolTip("Show the question (F2)");
    QHBoxLayout* line =
        row({m_mark, m_title, m_step, Stretch(), m_bar, m_answer, m_dismiss, m_details, m_alerts});
    line->setContentsMargins(margin, 2, apart, 2);
    setLayout(line);
    setFixedHeight(fontMetrics().height() + apart + tight);

    const auto onKey = [this](const char* keys, QPushButton* pressed, const std::function<void()>& change) {
        connect(new QShortcut(QKeySequence(keys), this), &QShortcut::activated, pressed, &QPushButton::click);
        connect(pressed, &QPushButton::clicked, this, [this, change] {
            change();
            follow();
        });
    };
    onKey("Ctrl+T", m_details, [this] { m_isSheetOpen = !m_isSheetOpen; });
    onKey("F2", m_answer, [this] {
        m_isQuestionAside = false;
        m_showsAnyQuestion = true;
    });
    connect(m_dismiss, &QPushButton::clicked, this,
            [this] { m_fleet.tasks().dismiss(m_fleet.tasks().all().last()); });
    connect(m_layer, &QuestionLayer::putAside, this, [this] {
        m_isQuestionAside = true;
        follow();
    });

    m_clock.callOnTimeout(this, &TaskTray::showLine);
    m_fade.setSingleShot(true);
    m_fade.callOnTimeout(this, &TaskTray::dismissGoodNews);
    connect(&fleet.tasks(), &tasks::TaskQueue::changed, this, &TaskTray::follow);
    connect(&fleet.tasks(), &tasks::TaskQueue::finished, this, [this] {
        m_fade.start(std::chrono::seconds(15));
        m_alertStatusAge.setRemainingTime(0);
        showAlertStatus();
    });
    connect(&fleet, &fleet::Fleet::changed, this, [this] {
        follow();
        showAlertStatus();
    });
    showLine();
    showAlertStatus();
}

void TaskTray::setPlace(const QString& place)
{
    if (std::exchange(m_place, place) != place) {
        m_isSheetOpen = false;
        m_isQuestionAside = false;
        m_showsAnyQuestion = false;
        follow();
    }
}

void TaskTray::follow()
{
    QList<tasks::Task*> tasks = m_fleet.tasks().all();
    noteTasks(tasks);

    tasks::Prompt* question = nextQuestion(m_showsAnyQuestion);
    if (std::exchange(m_question, question) != question) {
        m_isQuestionAside = false;
        m_showsAnyQuestion = m_showsAnyQuestion && question != nullptr;
    }
    m_layer->follow(m_isQuestionAside ? nullptr : question);

    tasks.removeIf(std::mem_fn(&tasks::Task::isFilling));
    m_isSheetOpen = m_isSheetOpen && !tasks.isEmpty();
    m_sheet->setTasks(m_isSheetOpen ? tasks : QList<tasks::Task*>());
    showLine();
}

// The list opens by itself, once, for a task of this place that has more to say than one line.
void TaskTray::noteTasks(const QList<tasks::Task*>& tasks)
{
    const QHash<const tasks::Task*, Known> before = std::exchange(m_known, {});
    for (const tasks::Task* task : tasks) {
        Known& known = m_known[task] = before.value(task, {m_place});
        if (!before.contains(task) && task->isFilling()) {
            m_isSheetOpen = false;
        }
        if (known.origin == m_place && !known.hasOpenedSheet && !task->isShownInPlace &&
            hasMoreToSay(*task)) {
            known.hasOpenedSheet = true;
            m_isSheetOpen = true;
        }
    }
}

tasks::Prompt* TaskTray::nextQuestion(bool ofAnyPlace) const
{
    tasks::Prompt* found = nullptr;
    for (tasks::Task* task : m_fleet.tasks().unfinished()) {
        const bool isHere = ofAnyPlace || task->subject() == m_place || m_known.value(task).origin == m_place;
        if (isHere && task->isAsking()) {
            found = &task->prompt();
        }
    }
    const std::shared_ptr<fleet::Watch> watch = m_fleet.watch(m_place);
    return found == nullptr && watch && watch->prompt().question() ? &watch->prompt() : found;
}

void TaskTray::showLine()
{
    const QList<tasks::Task*> tasks = m_fleet.tasks().all();
    const tasks::Task* task = tasks.isEmpty() ? nullptr : tasks.last();
    const bool isWorking = task != nullptr && task->isRunning() && !task->isAsking();
    m_mark->setVisible(task != nullptr);
    m_bar->setVisible(isWorking);
    m_answer->setVisible(m_layer->isHidden() && nextQuestion(true) != nullptr);
    m_dismiss->setVisible(task != nullptr && task->isFinished() && !task->isShownInPlace && !m_isSheetOpen);
    m_details->setVisible(task != nullptr);
    m_details->setChecked(m_isSheetOpen);
    m_details->setText(tasks.size() > 1 ? counted(tasks.size(), "task") : "Details");
    if (!isWorking) {
        m_clock.stop();
    } else if (!m_clock.isActive()) {
        m_clock.start(500);
    }
    if (task == nullptr) {
        m_title->put({});
        m_step->put("No task is running.");
        return;
    }
    const bool isElsewhere = !task->subject().startsWith(':') && task->subject() != m_place &&
                             !task->headline().text.contains(task->subject());
    m_mark->setTone(task->headline().tone);
    m_title->put((isElsewhere ? task->subject() + ": " : QString()) + task->headline().text.simplified());
    m_step->put(isWorking ? task->activity().simplified() + ' ' + duration(task->elapsedSeconds())
                          : task->activity());
    const auto [done, all] = task->resourcesDone();
    m_bar->setRange(0, done < all ? all : 0);
    m_bar->setValue(done);
}

void TaskTray::showAlertStatus()
{
    if (!m_alertStatusAge.hasExpired()) {
        return;
    }
    m_alertStatusAge.setRemainingTime(std::chrono::seconds(10));
    const auto read = [&services = m_fleet.services()] { return details::AlertStatus::of(services.store); };
    tasks::inBackground(this, read, [this](const details::AlertStatus& status) {
        if (m_alerts->text() != status.headline().text) {
            m_alerts->setText(status.headline().text);
            m_alerts->setIcon(markIcon(status.headline().tone));
        }
    });
}

void TaskTray::dismissGoodNews()
{
    for (tasks::Task* task : m_fleet.tasks().all()) {
        if (task->state() == tasks::Task::State::Done && !hasMoreToSay(*task) && !task->isShownInPlace &&
            !m_isSheetOpen) {
            m_fleet.tasks().dismiss(task);
        }
    }
}

} // namespace hpcdeck::desktop
