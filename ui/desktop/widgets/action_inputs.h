#pragma once

#include "services/slurm/actions/action.h"
#include "ui/desktop/widgets/parts.h"

#include <QGridLayout>
#include <QLineEdit>

namespace hpcdeck::desktop {

// Asks for what an action needs to be told, such as a reason, in a bar above the table.
class ActionInputs : public QFrame {
public:
    using Done = std::function<void(const slurm::ActionValues&)>;

    ActionInputs();

    // With nothing to ask, it is done at once.
    void ask(const slurm::ActionSpec& spec, const QString& targets, Done done);

private:
    QLineEdit* addEditor(const slurm::ActionInput& input, const QString& label, int place);
    void updateButton();
    void finish();

    Text* m_title;
    QGridLayout* m_fields;
    QPushButton* m_continue;
    QHash<QString, QLineEdit*> m_editors;
    QList<QLineEdit*> m_required;
    slurm::ActionValues m_last; // Of the required ones, and offered again the next time.
    Done m_done;
};

} // namespace hpcdeck::desktop
