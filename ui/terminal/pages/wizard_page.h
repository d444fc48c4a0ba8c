#pragma once

#include "models/forms/cluster_form.h"
#include "ui/terminal/pages/rows_page.h"

namespace hpcdeck {

// Creates a cluster or changes one: what it is made from and its inputs on one page, then the plan to review, and its progress.
class WizardPage : public RowsPage {
public:
    // `start` is one of the form's three ways to begin.
    WizardPage(Deck& deck, void (ClusterForm::*start)(const QString&), const QString& argument);

    QString title() const override;
    QString note() const override;
    QList<Binding> bindings() override;

private:
    QList<FormRow> rows() const override { return m_rows; }
    QHash<QString, QString> problems(const QList<FormRow>& rows) const override;
    void setText(const FormRow& row, QString text) override;
    void edit(const FormRow& row) override;
    void present();
    QList<FormRow> basicRows() const;
    void chooseOffer();
    void showVerbs(const FormRow& row);
    void showFileMenu();
    void submit();

    ClusterForm m_form;
    QList<FormRow> m_rows;
    QString m_search;
    QString m_note;
    bool m_submitWanted = false;
};

} // namespace hpcdeck
