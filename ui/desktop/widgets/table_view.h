#pragma once

#include "models/tables/table_memory.h"
#include "ui/desktop/widgets/column_fit.h"

#include <QMenu>

namespace hpcdeck::desktop {

// A TableModel on screen, with links and a context menu. The selection is the model's.
class TableView : public QTableView {
public:
    // With a memory its columns can be chosen, and are remembered under its name.
    explicit TableView(const QString& name, tables::TableMemory* memory = nullptr);

    const QString& name() const { return m_name; }
    tables::TableModel& rows() { return m_model; }
    tables::TableMemory* memory() const { return m_memory; }
    // Shown in place of rows: what to say before the first table, and of an empty one.
    void setPlaceholders(const QString& loading, const QString& empty);
    // Selects these rows and scrolls to the first, as soon as the table has it.
    void reveal(const QStringList& keys);

    // The links, actions and copies of the selected rows, or else of `row`.
    void fillRowMenu(QMenu& menu, int row = -1);
    void fillColumnMenu(QMenu& menu);

    // Adds what can be done to the selected rows.
    std::function<void(QMenu&)> addActions;

private:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    bool viewportEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

    void followRows();
    void showSelection();
    void hover(const QModelIndex& index);
    // The cell whose text is a link and lies at that point; invalid where there is none.
    QModelIndex linkAt(const QPoint& point) const;

    QString m_name;
    tables::TableMemory* m_memory;
    tables::TableModel m_model;
    CellPainter* m_painter;
    ColumnFit m_columns;
    QString m_loading = "Loading…";
    QString m_empty;
    QString m_awaited; // The key to scroll to.
    std::optional<tables::Link> m_pressedLink;
    QPoint m_pressedAt;
    bool m_following = false;
};

} // namespace hpcdeck::desktop
