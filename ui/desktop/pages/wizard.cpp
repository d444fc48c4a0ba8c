#include "ui/desktop/pages/wizard.h"

#include "models/live/errands.h"
#include "ui/desktop/pages/wizard_basics_step.h"
#include "ui/desktop/pages/wizard_inputs_step.h"

namespace hpcdeck {

Wizard::Wizard(Fleet& fleet) : FormPage(fleet), m_form(fleet.services())
{
    setObjectName("wizard");
    addStep("Provider", new WizardBasicsStep(m_form));
    addStep("Inputs", new WizardInputsStep(m_form));
    connect(&m_form, &ClusterForm::checked, this, &Wizard::updateButtons);
    connect(&m_form, &ClusterForm::rebuilt, this, &Wizard::updateButtons);
}

void Wizard::startNew(const QString& provider)
{
    m_form.startNew(provider);
    begin("New cluster", "Review the plan", "Review and create");
}

void Wizard::startFrom(const QString& cluster)
{
    startNew("local");
    m_form.startFrom(cluster);
}

void Wizard::startChange(const QString& cluster)
{
    m_form.startChange(cluster);
    begin("Change " + cluster, "Review the plan", "Review and apply", 1);
}

bool Wizard::canLeave(int step) const
{
    return step == 0 ? m_form.areBasicsSound() : m_form.isSound();
}

Task* Wizard::submit()
{
    return m_form.isChange() ? errands::change(fleet(), subject(), m_form.changedValues()) : errands::create(fleet(), m_form.request());
}

int Wizard::showProblem(const Error& error)
{
    m_form.showProblem(error);
    return QStringList{"name", "account", "script"}.contains(error.field()) ? 0 : 1;
}

} // namespace hpcdeck
