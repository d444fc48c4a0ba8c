#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/pages/form_page.h"

namespace hpcdeck::desktop {

// Creates a cluster or changes one: module, inputs, the plan to review, and then its progress.
class Wizard : public FormPage {
public:
    explicit Wizard(fleet::Fleet& fleet);

    // Each goes on where the operator left off, if that was the same job.
    void startNew(const QString& offer);
    void startFrom(const QString& cluster);
    void startChange(const QString& cluster);

private:
    tasks::Task* submit() override;
    bool canLeave(int step) const override;
    QString obstacle(int step) const override;
    int showProblem(const Error& error) override;

    // Notes the job, for the next time.
    bool isAlreadyAt(const QString& job);

    forms::ClusterForm m_form;
    QString m_job;
};

} // namespace hpcdeck::desktop
