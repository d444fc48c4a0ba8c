#pragma once

#include "models/fleet/fleet.h"
#include "models/forms/form_row.h"

namespace hpcdeck::forms {

// What an operator has filled in to add or change a cloud account. No row holds a secret.
class AccountForm {
public:
    static constexpr auto nameId = "account name";
    static constexpr auto cloudId = "account cloud";
    static constexpr auto fileId = "account file";

    AccountForm();
    // To change the account that a row of the accounts' table gives as JSON.
    explicit AccountForm(const QJsonObject& account);

    QString name() const { return m_texts[nameId].trimmed(); }
    // Its name and cloud.
    QList<FormRow> basicRows() const;
    // Those that depend on the cloud.
    QList<FormRow> cloudRows() const;
    void setText(const QString& id, QString text);
    tasks::Task* submit(fleet::Fleet& fleet) const;

private:
    QHash<QString, QString> m_texts;
    vault::SecretValues m_secrets;
    bool m_exists = false;
};

} // namespace hpcdeck::forms
