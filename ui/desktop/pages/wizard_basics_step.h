#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/widgets/field.h"
#include <QButtonGroup>
#include <QGridLayout>

namespace hpcdeck {

// The wizard's first step: what the cluster is made from, and what it is called.
class WizardBasicsStep : public QWidget {
public:
    explicit WizardBasicsStep(ClusterForm& form);

private:
    // An account may have been added meanwhile.
    void showEvent(QShowEvent* /*event*/) override { m_form.reloadAccounts(); }
    void showOffers();
    void rebuild();
    void showProblems();

    ClusterForm& m_form;
    QGridLayout* m_offers;
    QButtonGroup* m_choices;
    Field* m_source;
    Field* m_name;
    Field* m_script;
    Field* m_account = nullptr;
    QVBoxLayout* m_accountRow;
    Text* m_problem;
};

} // namespace hpcdeck
