#pragma once

#include "models/forms/attach_form.h"
#include "ui/desktop/pages/form_page.h"
#include "ui/desktop/widgets/field.h"

#include <QButtonGroup>

namespace hpcdeck {

// Takes in a cluster that exists: by its SSH host, by its Vault reference, or by the folder that deployed it.
class AttachPage : public FormPage {
public:
    explicit AttachPage(Fleet& fleet);
    void start();

private:
    Task* submit() override { return m_form.submit(fleet()); }
    QString subject() const override { return m_form.value("name"); }
    bool canLeave(int /*step*/) const override { return m_form.isComplete(); }
    int showProblem(const Error& error) override;
    void showWay();

    QButtonGroup* m_way;
    AttachForm m_form;
    QList<Field*> m_fields;
    Text* m_problem;
};

} // namespace hpcdeck
