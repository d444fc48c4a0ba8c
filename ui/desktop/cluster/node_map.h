#pragma once

#include "models/details/node_details.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck::desktop {

// Every node as a cell, the whole cluster on one screen. It shares its filter, selection and
// context menu with the nodes' table. A click on a group's title selects the group.
class NodeMap : public QWidget {
public:
    explicit NodeMap(TableView& table);

    // The snapshot must be the one that the model's table shows.
    void setSnapshot(slurm::SharedSnapshot snapshot);
    void setGrouping(details::Grouping grouping);
    void setMeasure(details::Measure measure);

    // Where a node is first drawn; null where it is not.
    QRect cellOf(const QString& node) const;
    QRect titleOf(const QString& group) const;
    qsizetype paintedCells() const { return m_painted; }

private:
    struct Spot {
        int node = 0;
        QPoint at;
    };
    struct Title {
        QRect room;
        qsizetype group = 0;
    };

    void arrange();
    int heightAt(int pitch) const;
    QRect cellAt(const Spot& spot) const;
    // Those that the filter lets through, of the cells and the titles in that area.
    QSet<QString> nodesIn(const QRect& area) const;
    void paintCells(QPainter& painter);
    void paintLegend(QPainter& painter) const;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

    TableView& m_table;
    tables::TableModel& m_model;
    slurm::SharedSnapshot m_snapshot;
    details::Grouping m_grouping = details::Grouping::Name;
    details::Measure m_measure = details::Measure::State;
    QList<details::NodeGroup> m_groups;
    std::vector<Spot> m_spots;
    QList<Title> m_titles;
    int m_pitch = 0;
    std::optional<QPoint> m_dragStart;
    QRect m_band;
    qsizetype m_painted = 0;
};

} // namespace hpcdeck::desktop
