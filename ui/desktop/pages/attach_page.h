#pragma once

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
    enum Way { ByHost, ByReference, ByFolder };

    Task* submit() override;
    QString subject() const override { return value("name"); }
    bool canLeave(int step) const override;
    int showProblem(const Error& error) override;
    // Empty for a field that the chosen way does not have.
    QString value(const QString& name) const;
    void showWay();

    QButtonGroup* m_way;
    QList<std::pair<Field*, QList<int>>> m_fields;
    Text* m_problem;
};

} // namespace hpcdeck
