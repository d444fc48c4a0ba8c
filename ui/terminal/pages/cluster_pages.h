#pragma once

#include "models/live/briefing.h"
#include "models/live/slurm_list.h"
#include "ui/terminal/pages/table_page.h"

namespace hpcdeck {

// The findings of one cluster, or the problems of all where it has no subject. The current one is written out below.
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
    std::shared_ptr<const View> m_view;
    QList<Figure> m_figures;
};

// One of Slurm's tables, with its actions.
class SlurmPage : public TablePage {
public:
    SlurmPage(Deck& deck, const QString& cluster, SlurmList::Of what);
    QList<Binding> bindings() override;
    void refresh() override;

protected:
    const SlurmList& list() const { return m_list; }
    virtual void showDetails();

private:
    void act(const QString& verb);

    SlurmList m_list;
};

// A table of what the deployment's record holds.
Page* makeRecordPage(Deck& deck, const QString& cluster, const QString& title, SharedTable (*tableOf)(const Deployment&));
// Of all clusters where none is named.
Page* makeActivityPage(Deck& deck, const QString& cluster);
Page* makeCredentialsPage(Deck& deck, const QString& cluster);

} // namespace hpcdeck
