#include "ui/desktop/pages/wizard.h"

#include "ui/desktop/pages/wizard_basics_step.h"
#include "ui/desktop/pages/wizard_inputs_step.h"

namespace hpcdeck::desktop {

Wizard::Wizard(fleet::Fleet& fleet) : FormPage(fleet), m_form(fleet.services())
{
    setObjectName("wizard");
    addStep("Module", scrolling(new WizardBasicsStep(m_form, fleet)));
    addStep("Inputs", new WizardInputsStep(m_form));
    connect(&m_form, &forms::ClusterForm::changed, this, &Wizard::updateButtons);
    connect(&m_form, &forms::ClusterForm::rebuilt, this, &Wizard::updateButtons);
}

bool Wizard::isAlreadyAt(const QString& job)
{
    return std::exchange(m_job, job) == job && isBeingFilled();
}

void Wizard::startNew(const QString& offer)
{
    // With no offer named, any new cluster is the same job.
    const bool isAnyNew = offer.isEmpty() && m_job.startsWith("new ");
    if (isAlreadyAt(isAnyNew ? m_job : "new " + offer)) {
        return;
    }
    m_form.startNew(offer);
    begin("New cluster", "Review the plan", "Review and create");
}

void Wizard::startFrom(const QString& cluster)
{
    if (isAlreadyAt("copy " + cluster)) {
        return;
    }
    m_form.startFrom(cluster);
    begin("New cluster like " + cluster, "Review the plan", "Review and create");
}

void Wizard::startChange(const QString& cluster)
{
    if (isAlreadyAt("change " + cluster)) {
        return;
    }
    m_form.startChange(cluster);
    begin("Change " + cluster, "Review the plan", "Review and apply", 1);
}

bool Wizard::canLeave(int step) const
{
    return step == 0 ? m_form.areBasicsSound() : m_form.isSound();
}

tasks::Task* Wizard::submit()
{
    return m_form.submit(fleet());
}

int Wizard::showProblem(const Error& error)
{
    return m_form.showProblem(error) ? 0 : 1;
}

QString Wizard::obstacle(int step) const
{
    if (!m_form.isLoaded() && m_form.isChecking()) {
        return m_form.loadingNote();
    }
    return step == 1 ? m_form.obstacle() : QString();
}

} // namespace hpcdeck::desktop
