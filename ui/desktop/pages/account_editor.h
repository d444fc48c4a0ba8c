#pragma once

#include "models/forms/account_form.h"
#include "ui/desktop/widgets/field.h"

namespace hpcdeck::desktop {

// A form that saves a cloud account to Vault and tests it. Secrets are typed masked, and never read back.
class AccountEditor : public QWidget {
    Q_OBJECT

public:
    // `otherButton` goes at the left of its own.
    AccountEditor(fleet::Fleet& fleet, QPushButton* otherButton);

    void startNew(const QString& cloud);
    // As a row of the accounts' table gives it.
    void startChange(const QJsonObject& account);
    QString cloud() const { return m_cloud->text(); }

Q_SIGNALS:
    // One that fails its test is saved all the same, so that only the wrong field need be typed again.
    void finished(const QString& name, bool works);

private:
    void showForm();
    void showFieldsOfCloud();
    void save();

    fleet::Fleet& m_fleet;
    forms::AccountForm m_form;
    Field* m_name;
    Field* m_cloud;
    QVBoxLayout* m_ofCloud;
    Text* m_outcome;
    QList<Field*> m_fields;
};

} // namespace hpcdeck::desktop
