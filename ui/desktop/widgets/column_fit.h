#pragma once

#include "models/tables/table_model.h"
#include "ui/desktop/widgets/cell_painter.h"

#include <QTableView>

namespace hpcdeck::desktop {

// Gives a table's columns their widths. A column only grows, so that the table does not jump about. Where
// room is short, gaps and bars give way before any text does, and the last column stays in sight.
class ColumnFit : public QObject {
public:
    ColumnFit(QTableView& view, tables::TableModel& model, CellPainter& painter);

    void setShown(const std::function<bool(int column)>& isShown);
    // Takes the rows in sight into account, and the view's width.
    void fit();

private:
    struct Need {
        qsizetype letters = -1; // Of the longest text so far; only a longer one is measured.
        int width = 0;
        bool hasBar = false;
        bool isSetByHand = false;
    };

    void measure(int row);
    int widthOf(int column, int gap, bool withBars) const;
    QList<int> shownColumns() const;

    QTableView& m_view;
    tables::TableModel& m_model;
    CellPainter& m_painter;
    QList<Need> m_needs;
    int m_widest = 0; // Of the columns between the first and the last.
    bool m_isFitting = false;
};

} // namespace hpcdeck::desktop
