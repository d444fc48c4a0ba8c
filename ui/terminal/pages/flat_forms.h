#pragma once

#include "models/forms/attach_form.h"
#include "services/workflows/clouds.h"
#include "services/workflows/settings.h"
#include "ui/terminal/pages/rows_page.h"

namespace hpcdeck {

// The forms that are plain lists of fields.

class AttachingPage : public RowsPage {
public:
    explicit AttachingPage(Deck& deck) : RowsPage(deck, {}) {}
    QString title() const override { return "Attach a cluster"; }
    QList<Binding> bindings() override;

private:
    QList<FormRow> rows() const override;
    QHash<QString, QString> problems(const QList<FormRow>& /*rows*/) const override { return m_problems; }
    void setText(const FormRow& row, QString text) override;

    AttachForm m_form;
    QHash<QString, QString> m_problems;
};

// Those of a cluster, or the general ones where none is named. Each is saved as it is finished.
class SettingsPage : public RowsPage {
public:
    SettingsPage(Deck& deck, const QString& cluster);
    QString title() const override { return "Settings"; }

private:
    QList<FormRow> rows() const override;
    QHash<QString, QString> problems(const QList<FormRow>& /*rows*/) const override { return m_problems; }
    void setText(const FormRow& row, QString text) override;
    bool isLive() const override { return false; }
    void load(const std::function<void(Services&)>& before);

    QList<Setting> m_settings;
    QHash<QString, QString> m_problems;
};

class AccountPage : public RowsPage {
public:
    explicit AccountPage(Deck& deck) : RowsPage(deck, {}) {}
    QString title() const override { return "Add or change an account"; }
    QList<Binding> bindings() override;

private:
    QList<FormRow> rows() const override;
    QHash<QString, QString> problems(const QList<FormRow>& /*rows*/) const override { return {{{}, m_problem}}; }
    void setText(const FormRow& row, QString text) override;

    QHash<QString, QString> m_texts{{"cloud", "ovh"}};
    SecretValues m_secrets;
    QString m_problem;
};

} // namespace hpcdeck
