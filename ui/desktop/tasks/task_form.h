#pragma once

#include "models/tasks/open_form.h"
#include "ui/desktop/widgets/parts.h"
#include <QPointer>

namespace hpcdeck::desktop {

// A task's fields, each with its help or its problem, and beside them what the task would do.
class TaskForm : public QWidget {
    Q_OBJECT

public:
    explicit TaskForm(tasks::OpenForm& form);

Q_SIGNALS:
    // Enter was pressed in a field.
    void submitted();

private:
    struct Line {
        QString name;
        QString help;
        QWidget* editor;
        Text* note;
    };

    QWidget* makeEditor(const FormField& field);
    void present();

    QPointer<tasks::OpenForm> m_form;
    QList<Line> m_lines;
    Text* m_problem;
    Text* m_impact;
    Text* m_warnings;
};

} // namespace hpcdeck::desktop
