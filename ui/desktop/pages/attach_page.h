#pragma once

#include "models/forms/attach_form.h"
#include "ui/desktop/pages/form_page.h"
#include "ui/desktop/widgets/field.h"

#include <QButtonGroup>

namespace hpcdeck::desktop {

// Takes in a cluster that exists: by its SSH host, by its Vault reference, or by the folder that deployed it.
class AttachPage : public FormPage {
public:
    explicit AttachPage(fleet::Fleet& fleet);
    void start();

private:
    tasks::Task* submit() override { return m_form.submit(fleet()); }
    bool canLeave(int /*step*/) const override { return m_form.isComplete(); }
    int showProblem(const Error& error) override;
    void showWay();

    QButtonGroup* m_way;
    forms::AttachForm m_form;
    QList<Field*> m_fields;
    Text* m_problem;
};

} // namespace hpcdeck::desktop
