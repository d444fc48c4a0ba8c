#pragma once

#include "models/forms/cluster_form.h"
#include "ui/desktop/pages/form_page.h"

namespace hpcdeck::desktop {

// Creates a cluster or changes one: module, inputs, the plan to review, and then its progress.
class Wizard : public FormPage {
public:
    explicit Wizard(fleet::Fleet& fleet);

    void startNew(const QString& offer);
    void startFrom(const QString& cluster);
    void startChange(const QString& cluster);

private:
    tasks::Task* submit() override;
    bool canLeave(int step) const override;
    QString obstacle(int step) const override;
    int showProblem(const Error& error) override;

    forms::ClusterForm m_form;
};

} // namespace hpcdeck::desktop
