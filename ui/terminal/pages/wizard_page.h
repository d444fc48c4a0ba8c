#pragma once

#include "models/forms/cluster_form.h"
#include "ui/terminal/pages/rows_page.h"

namespace hpcdeck::terminal {

// Creates a cluster or changes one: what it is made from and its inputs on one page, then the plan to review,
// and its progress.
class WizardPage : public RowsPage {
public:
    // `start` is one of the form's three ways to begin.
    WizardPage(Deck& deck, void (forms::ClusterForm::*start)(const QString&), const QString& argument);

    QString title() const override;
    QString note() const override;
    QList<Binding> bindings() override;

private:
    QList<forms::FormRow> rows() const override { return m_rows; }
    QHash<QString, QString> problems(const QList<forms::FormRow>& rows) const override;
    void setText(const forms::FormRow& row, QString text) override;
    void edit(const forms::FormRow& row) override;
    void present();
    QList<forms::FormRow> basicRows() const;
    void chooseOffer();
    void addAccount();
    void showVerbs(const forms::FormRow& row);
    void showFileMenu();
    void submit();

    forms::ClusterForm m_form;
    QList<forms::FormRow> m_rows;
    QString m_search;
    QString m_note;
    bool m_submitWanted = false;
};

} // namespace hpcdeck::terminal
