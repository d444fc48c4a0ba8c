#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/tasks/task_card.h"

#include <QStackedWidget>

namespace hpcdeck::desktop {

// A page that is filled in over one or more steps, and then runs a task in its own place.
// A task that is declined, or fails before it has changed anything, leads back to the form, with all that was
// typed.
class FormPage : public QWidget {
    Q_OBJECT

public:
    explicit FormPage(fleet::Fleet& fleet);
    // Its task runs, and its cluster has no page yet on which that would show.
    bool holdsUnplacedWork() const;
    // It has been begun, and neither closed nor submitted.
    bool isBeingFilled() const { return m_isOpen && m_steps->currentIndex() < m_titles.size(); }

Q_SIGNALS:
    // With the cluster to show next, if any.
    void closed(const QString& cluster);

protected:
    virtual tasks::Task* submit() = 0;

    virtual bool canLeave(int /*step*/) const { return true; }
    // Why it cannot be left, where no field says so.
    virtual QString obstacle(int /*step*/) const { return {}; }
    // Returns the step that holds the field at fault.
    virtual int showProblem(const Error& error) = 0;

    fleet::Fleet& fleet() const { return m_fleet; }
    void addStep(const QString& title, QWidget* content);
    // `lastStep` names what the task does; `first` skips steps that do not apply.
    void begin(const QString& title, const QString& submitText, const QString& lastStep, int first = 0);
    void updateButtons();

private:
    void go(int step);
    void next();
    void startTask();
    void finish();

    fleet::Fleet& m_fleet;
    Text* m_title;
    Text* m_trail;
    Text* m_obstacle;
    QStackedWidget* m_steps;
    TaskCard* m_card;
    QPointer<tasks::Task> m_task;
    QPushButton* m_back;
    QPushButton* m_next;
    QPushButton* m_close;
    QStringList m_titles;
    QString m_submitText;
    QString m_lastStep;
    QString m_running;
    int m_first = 0;
    bool m_isOpen = false;
};

} // namespace hpcdeck::desktop
