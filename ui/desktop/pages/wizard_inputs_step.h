#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/widgets/parts.h"
#include <QLineEdit>

namespace hpcdeck::desktop {

// The wizard's second step: the module's inputs, with a search, presets, and files to import and export.
class WizardInputsStep : public QWidget {
public:
    explicit WizardInputsStep(forms::ClusterForm& form);

private:
    QPushButton* makeFileMenu();
    void rebuild();
    void present();
    void exportScript();

    forms::ClusterForm& m_form;
    QLineEdit* m_search;
    QHBoxLayout* m_presets;
    Text* m_note;
    Text* m_problem;
    Text* m_script;
    QAction* m_showScript = nullptr;
    QAction* m_exportScript = nullptr;
    QAction* m_startOver = nullptr;
};

} // namespace hpcdeck::desktop
