#pragma once

#include "models/tables/table_model.h"

#include <QStyledItemDelegate>

namespace hpcdeck::desktop {

// Draws a table's cells: a mark for a state, a bar for a share, and then the text, which may be a link.
class CellPainter : public QStyledItemDelegate {
public:
    static constexpr int markRoom = 18;
    static constexpr int barRoom = 52;

    explicit CellPainter(tables::TableModel& model) : QStyledItemDelegate(&model), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    // What is left of a cell's area for its text.
    QRect roomForText(const tables::Cell& cell, const QRect& area) const;
    std::optional<tables::Link> linkOf(const QModelIndex& index) const;

    bool showsBars = true;
    QModelIndex hovered; // Only compared, so it may be out of date.

private:
    tables::TableModel& m_model;
};

} // namespace hpcdeck::desktop
