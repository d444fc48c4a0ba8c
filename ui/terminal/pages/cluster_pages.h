#pragma once

#include "models/details/cluster_details.h"
#include "ui/terminal/pages/table_page.h"

namespace hpcdeck::terminal {

// The findings of one cluster, or the problems of all where it has no subject. The current one is written out
// below.
class FindingsPage : public TablePage {
public:
    FindingsPage(Deck& deck, const QString& cluster);
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    void refresh() override;

private:
    std::optional<Finding> currentFinding() const;

    QHash<QString, Finding> m_findings;
};

// Is anything wrong, and what do I do? Above that, how full the cluster is.
class OverviewPage : public FindingsPage {
public:
    using FindingsPage::FindingsPage;
    QString title() const override { return "Overview"; }
    paint::Element draw(QSize size) override;
    void refresh() override;

private:
    monitor::SharedView m_view;
    QList<details::Figure> m_figures;
};

// What was done to all clusters.
Page* makeJournalPage(Deck& deck);
Page* makeCredentialsPage(Deck& deck, const QString& cluster);

} // namespace hpcdeck::terminal
