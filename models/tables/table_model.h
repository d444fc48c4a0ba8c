#pragma once

#include "models/tables/table.h"

#include <QAbstractTableModel>
#include <QSet>

namespace hpcdeck::tables {

// Any Table as a Qt model, with its filter, order and selection. Filtering and sorting happen off the UI
// thread, and a new table arrives as a difference, so selection and scroll survive it.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(SharedTable table);
    void setFilter(const QString& text);
    // A column of -1 keeps the table's own order.
    void sort(int column, Qt::SortOrder order) override;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    // Null until the first table has been arranged.
    const SharedTable& table() const { return m_shown->table; }
    // The table's rows that are shown, in order.
    const QList<int>& rows() const { return m_shown->rows; }
    // Whether the filter lets the table's row through.
    bool isShown(int tableRow) const { return m_shown->passes[static_cast<size_t>(tableRow)]; }
    Cell cell(int row, int column) const { return table()->cell(rows()[row], column); }
    QString key(int row) const { return m_shown->keys[row]; }
    // -1 where it is not shown.
    int rowOf(const QString& key) const { return m_shown->rowByKey.value(key, -1); }
    const QString& filter() const { return m_filter; }
    // What is wrong with the filter; empty where nothing is.
    QString filterProblem() const { return m_shown->problem; }
    // What in it may be a typo, though it is no error.
    QString filterDoubt() const { return m_shown->doubt; }
    // Whole filters that complete its last term.
    QStringList completions() const { return m_shown->completions; }
    bool showsAs(const Link& link, int column) const
    {
        return !link.column.isEmpty() && link.column == m_shown->titles.value(column);
    }
    QList<Link> links(int row) const { return table()->links(rows()[row]); }
    bool isSettled() const { return !m_arranging; }

    void select(QSet<QString> keys);
    // Selects all that the filter lets through, once it has been applied.
    void selectShown();
    bool hasSelection() const { return !m_selection.isEmpty(); }
    bool isSelected(const QString& key) const { return hasSelection() && m_selection.contains(key); }
    // The selected rows that are shown, in order. What the filter hides is never acted on.
    QStringList selectedKeys() const;

    // Writes the shown rows as JSON or, unless the name ends in .json, as CSV.
    void exportTo(const QString& path);

Q_SIGNALS:
    void aboutToReorder();
    void arranged();
    void selectionChanged();
    void exported(const QString& message, bool ok);

private:
    struct Arrangement {
        SharedTable table;
        QStringList titles;
        QList<int> rows;
        QStringList keys;
        QHash<QString, int> rowByKey;
        std::vector<bool> passes;
        QString problem;
        QString doubt;
        QStringList completions;
        bool sameKeys = false;
    };
    using SharedArrangement = std::shared_ptr<const Arrangement>;

    static SharedArrangement arrange(const SharedTable& table, const QString& filter, int column,
                                     Qt::SortOrder order, const Arrangement& before);
    void rearrange();
    void show(SharedArrangement next);

    SharedTable m_table;
    QString m_filter;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    SharedArrangement m_shown = std::make_shared<Arrangement>();
    QSet<QString> m_selection;
    bool m_arranging = false;
    bool m_outdated = false;
};

} // namespace hpcdeck::tables
