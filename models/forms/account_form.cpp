#include "models/forms/account_form.h"

#include "models/actions/start_task.h"
#include "services/cloud/accounts.h"
#include "services/cloud/provider.h"

namespace hpcdeck::forms {

AccountForm::AccountForm() : m_texts{{cloudId, cloud::cloudNames().first()}} {}

AccountForm::AccountForm(const QJsonObject& account)
    : m_texts{{nameId, account["name"].toString()}, {cloudId, account["provider"].toString()}}, m_exists(true)
{
    const QJsonObject settings = account["settings"].toObject();
    for (const QString& variable : settings.keys()) {
        m_texts[variable] = settings[variable].toString();
    }
}

QList<FormRow> AccountForm::basicRows() const
{
    const FormRow name{.id = nameId,
                       .label = "Name",
                       .help = "A new name adds an account; an existing one changes it.",
                       .text = m_texts[nameId]};
    FormRow cloud{.kind = FormRow::Kind::Choice,
                  .id = cloudId,
                  .label = "Cloud",
                  .help = cloud::cloudCalled(m_texts[cloudId]).whereToGetKeys,
                  .text = m_texts[cloudId]};
    for (const cloud::Cloud& known : cloud::knownClouds()) {
        cloud.choices << known.name;
    }
    return {name, cloud};
}

QList<FormRow> AccountForm::cloudRows() const
{
    const cloud::Cloud& cloud = cloud::cloudCalled(m_texts[cloudId]);
    QList<FormRow> rows{{.id = fileId,
                         .label = "Import from",
                         .help = cloud.files + ". Values that you type below override it.",
                         .text = m_texts[fileId]}};
    for (const cloud::AccountField& field : cloud.fields) {
        FormRow row{.kind = field.secret ? FormRow::Kind::Secret : FormRow::Kind::Text,
                    .id = field.variable,
                    .label = field.label,
                    .help = field.help.isEmpty() ? field.variable : field.help + " (" + field.variable + ')',
                    .text = m_texts[field.variable]};
        if (m_secrets.contains(field.variable)) {
            row.placeholder = "typed";
        } else if (m_exists) {
            row.placeholder = "as it is";
        }
        rows << row;
    }
    return rows;
}

void AccountForm::setText(const QString& id, QString text)
{
    const auto& fields = cloud::cloudCalled(m_texts[cloudId]).fields;
    const bool isSecret = std::any_of(fields.begin(), fields.end(), [&](const cloud::AccountField& field) {
        return field.variable == id && field.secret;
    });
    if (!isSecret) {
        m_texts[id] = std::move(text);
    } else if (text.isEmpty()) {
        m_secrets.erase(id);
    } else {
        m_secrets[id] = Secret(std::move(text).trimmed());
    }
}

tasks::Task* AccountForm::submit(fleet::Fleet& fleet) const
{
    vault::SecretValues typed;
    for (const cloud::AccountField& field : cloud::cloudCalled(m_texts[cloudId]).fields) {
        if (m_secrets.contains(field.variable)) {
            typed[field.variable] = m_secrets.at(field.variable).copy();
        } else {
            typed[field.variable] = Secret(m_texts[field.variable].trimmed());
        }
    }
    return actions::saveAccount(fleet, m_texts[cloudId], name(), m_texts[fileId].trimmed(), std::move(typed));
}

} // namespace hpcdeck::forms
