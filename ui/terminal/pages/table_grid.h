#pragma once

#include "models/tables/table_model.h"
#include "ui/terminal/screen/paint.h"

namespace hpcdeck::terminal {

// Lays a table's rows out in columns of text. A column is as wide as the widest cell seen in it. The widest
// give way first, and one that is empty takes no room.
class TableGrid {
public:
    explicit TableGrid(const tables::TableModel& rows) : m_rows(rows) {}

    // For the rows from `first` up to `end`, of the columns that `isShown` accepts.
    void fit(int first, int end, int width, const std::function<bool(int column)>& isShown);
    // The last column's text in that row where it does not fit; else empty.
    QString cutText(int row) const;
    bool cutsLastColumn() const { return m_cutsLast; }
    // -1 outside the columns.
    int columnAt(int x) const;

    paint::Element titleLine() const;
    // The current row shows which of its cells are links.
    paint::Element rowLine(int row, bool isCurrent) const;

    int shift = 0; // How many columns after the first are scrolled away.
    int sorted = -1;
    bool descending = false;

private:
    paint::Element lineOf(const QString& mark, const std::function<paint::Element(int column)>& cellIn) const;

    const tables::TableModel& m_rows;
    QList<int> m_widest;
    QList<int> m_widths;
    int m_width = 0;
    bool m_cutsLast = false;
};

} // namespace hpcdeck::terminal
