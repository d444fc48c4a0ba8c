#include "ui/desktop/pages/wizard_basics_step.h"

#include <QRadioButton>

namespace hpcdeck {

WizardBasicsStep::WizardBasicsStep(ClusterForm& form)
    : m_form(form), m_providers(new QButtonGroup(this)), m_name(new Field("name", "Name", "How the cluster is called in hpcdeck.")),
      m_script(new Field("script", "Deployment script", "Your own script, or a folder with one, in place of the next step's inputs.")),
      m_accountRow(column({})), m_problem(new Text({}, "problem"))
{
    QHBoxLayout* choices = row({}, apart);
    for (const Provider& provider : Catalog::providers()) {
        auto* choice = new QRadioButton(provider.title);
        choice->setObjectName(provider.name);
        m_providers->addButton(choice);
        connect(choice, &QRadioButton::clicked, this, [this, provider] { m_form.setProvider(provider.name); });
        choices->addWidget(card(column({choice, new Text(provider.description, "muted")})), 1);
    }
    m_name->onEdit([this](const QString& text) { m_form.setName(text); });
    m_script->onEdit([this](const QString& text) { m_form.setScript(text); });
    m_script->setPlaceholder("optional");
    m_script->addBrowseButton();
    setLayout(column({choices, card(column({m_name, m_accountRow, m_script})), m_problem, Stretch()}, apart));
    connect(&form, &ClusterForm::rebuilt, this, &WizardBasicsStep::rebuild);
    connect(&form, &ClusterForm::checked, this, &WizardBasicsStep::showProblems);
}

void WizardBasicsStep::rebuild()
{
    const CreateRequest& basics = m_form.basics();
    for (QAbstractButton* choice : m_providers->buttons()) {
        choice->setChecked(choice->objectName() == basics.provider);
    }
    m_name->setText(basics.name);
    m_script->setText(basics.script);
    clear(m_accountRow);
    m_account = nullptr;
    if (basics.provider != "local") {
        m_account = new Field("account", "Cloud account", "Its secrets are in Vault.",
                              m_form.accounts().isEmpty() ? QStringList("") : m_form.accounts());
        m_account->setText(basics.account);
        m_account->onEdit([this](const QString& text) { m_form.setAccount(text); });
        m_accountRow->addWidget(m_account);
    }
    showProblems();
}

void WizardBasicsStep::showProblems()
{
    for (Field* field : {m_name, m_script, m_account}) {
        // A name that has not been typed yet is not wrong.
        if (field != nullptr) {
            field->setProblem(field == m_name && field->text().isEmpty() ? QString() : m_form.problem(field->name()));
        }
    }
    m_problem->put((m_form.problem("provider") + ' ' + m_form.problem("")).trimmed());
}

} // namespace hpcdeck
