#pragma once

#include "models/tables/live_table.h"
#include "ui/terminal/pages/table_page.h"

namespace hpcdeck::terminal {

// Any table of the registry, with its actions.
class LiveTablePage : public TablePage {
public:
    LiveTablePage(Deck& deck, const QString& cluster, const tables::TableSpec& spec);

    QList<Binding> bindings() override;
    slurm::Queries queries() const override { return m_live.spec().queriesOnScreen(); }
    void reveal(const tables::Link& link) override;
    void refresh() override;
    paint::Element draw(QSize size) override;

protected:
    const tables::LiveTable& live() const { return m_live; }
    virtual void showDetails();
    // Those that need rows, or else those that need none.
    QList<Binding> actionBindings(bool ofRows);

private:
    QList<Binding> rowActions() override;
    QList<Binding> optionBindings();
    void request(const slurm::ActionSpec& action, const QStringList& keys, const QString& reason);

    tables::LiveTable m_live;
};

} // namespace hpcdeck::terminal
