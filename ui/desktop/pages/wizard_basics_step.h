#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/widgets/field.h"

#include <QButtonGroup>

namespace hpcdeck {

// The wizard's first step: where the cluster runs, and what it is called.
class WizardBasicsStep : public QWidget {
public:
    explicit WizardBasicsStep(ClusterForm& form);

private:
    void rebuild();
    void showProblems();

    ClusterForm& m_form;
    QButtonGroup* m_providers;
    Field* m_name;
    Field* m_script;
    Field* m_account = nullptr;
    QVBoxLayout* m_accountRow;
    Text* m_problem;
};

} // namespace hpcdeck
