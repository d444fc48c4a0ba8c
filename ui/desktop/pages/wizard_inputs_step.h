#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/widgets/field.h"

namespace hpcdeck {

// The wizard's second step: a field for each of the module's inputs, and the script that they make.
class WizardInputsStep : public QWidget {
public:
    explicit WizardInputsStep(ClusterForm& form);

private:
    void showEvent(QShowEvent* /*event*/) override { rebuild(); }
    void rebuild();
    void showProblems();
    void exportScript();

    ClusterForm& m_form;
    QVBoxLayout* m_groups;
    QList<Field*> m_fields;
    Text* m_problem;
    Text* m_script;
    QPushButton* m_showScript;
    QWidget* m_scriptBar;
};

} // namespace hpcdeck
