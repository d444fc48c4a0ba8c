#pragma once

#include "models/details/node_details.h"
#include "ui/terminal/pages/live_table_page.h"

namespace hpcdeck::terminal {

class NodesPage : public LiveTablePage {
public:
    using LiveTablePage::LiveTablePage;

private:
    void showDetails() override;
};

// The same nodes, one to a cell. A cell's character tells its state, and what the filter hides is a blank.
class MapPage : public NodesPage {
public:
    MapPage(Deck& deck, const QString& cluster, const tables::TableSpec& nodes);
    QString title() const override { return NodesPage::title().replace(0, 5, "Map"); }
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;

private:
    // One line of cells: a stretch of one group.
    struct Line {
        int group = 0;
        int first = 0;
        int count = 0;
    };
    void layOut(int width);
    void followCursor();
    paint::Element drawLine(int index) const;
    void clickLine(int index, const Key& press);
    tables::Cell cellOf(const slurm::Node& node) const;

    details::Grouping m_grouping = details::Grouping::Name;
    details::Measure m_measure = details::Measure::State;
    QList<details::NodeGroup> m_groups;
    QList<Line> m_lines;
    paint::Scroll m_mapScroll;
    int m_width = 0; // That the lines were laid out for; 0 where they are out of date.
    int m_labels = 0;
    int m_pitch = 1;
    int m_line = 0;
    int m_column = 0;
};

} // namespace hpcdeck::terminal
