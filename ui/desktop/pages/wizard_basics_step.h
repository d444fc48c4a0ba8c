#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/pages/account_editor.h"

#include <QButtonGroup>
#include <QGridLayout>

namespace hpcdeck::desktop {

// The wizard's first step: what the cluster is made from, and what it is called.
class WizardBasicsStep : public QWidget {
public:
    WizardBasicsStep(forms::ClusterForm& form, fleet::Fleet& fleet);

private:
    // An account may have been added meanwhile.
    void showEvent(QShowEvent* /*event*/) override { m_form.reloadAccounts(); }
    QWidget* cardOf(const catalog::CatalogItem& offer);
    void showOffers();
    void rebuild();
    void showAccounts();
    void askForAccount();
    void showProblems();

    forms::ClusterForm& m_form;
    QGridLayout* m_offers;
    QButtonGroup* m_choices;
    QStringList m_shownOffers;
    Field* m_source;
    Field* m_name;
    Field* m_script;
    Field* m_account = nullptr;
    QVBoxLayout* m_accountRow;
    AccountEditor* m_newAccount;
    QWidget* m_newAccountCard;
    Text* m_problem;
};

} // namespace hpcdeck::desktop
