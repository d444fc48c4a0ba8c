#pragma once

#include "models/forms/account_form.h"
#include "models/forms/attach_form.h"
#include "services/store/settings.h"
#include "ui/terminal/pages/rows_page.h"

namespace hpcdeck::terminal {

// The forms that are plain lists of fields.

class AttachingPage : public RowsPage {
public:
    explicit AttachingPage(Deck& deck) : RowsPage(deck, {}) {}
    QString title() const override { return "Attach a cluster"; }
    QList<Binding> bindings() override;

private:
    QList<forms::FormRow> rows() const override;
    QHash<QString, QString> problems(const QList<forms::FormRow>& /*rows*/) const override
    {
        return m_problems;
    }
    void setText(const forms::FormRow& row, QString text) override;

    forms::AttachForm m_form;
    QHash<QString, QString> m_problems;
};

// Those of a cluster, or the general ones where none is named. Each is saved as it is finished.
class SettingsPage : public RowsPage {
public:
    SettingsPage(Deck& deck, const QString& cluster);
    QString title() const override { return "Settings"; }

private:
    QList<forms::FormRow> rows() const override;
    QHash<QString, QString> problems(const QList<forms::FormRow>& /*rows*/) const override
    {
        return m_problems;
    }
    void setText(const forms::FormRow& row, QString text) override;
    bool isLive() const override { return false; }
    void load(const std::function<void(Services&)>& before);

    QList<store::Setting> m_settings;
    QHash<QString, QString> m_problems;
};

class AccountPage : public RowsPage {
public:
    explicit AccountPage(Deck& deck) : RowsPage(deck, {}) {}
    void setCloud(const QString& cloud) { m_form.setText(forms::AccountForm::cloudId, cloud); }
    QString title() const override { return "Add or change an account"; }
    QList<Binding> bindings() override;

    // Once it is saved, and has passed its test.
    std::function<void(const QString& name)> onSaved = [](const QString&) {};

private:
    QList<forms::FormRow> rows() const override { return m_form.basicRows() + m_form.cloudRows(); }
    QHash<QString, QString> problems(const QList<forms::FormRow>& /*rows*/) const override
    {
        return {{{}, m_problem}};
    }
    void setText(const forms::FormRow& row, QString text) override
    {
        m_form.setText(row.id, std::move(text));
    }

    forms::AccountForm m_form;
    QString m_problem;
};

} // namespace hpcdeck::terminal
