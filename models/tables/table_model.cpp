#include "models/tables/table_model.h"

#include "models/tables/export.h"
#include "models/tables/filter.h"
#include "models/tables/filter_help.h"
#include "models/tasks/background.h"
#include "services/core/files.h"
#include "services/core/memory.h"
#include "services/core/text.h"

namespace hpcdeck::tables {

void TableModel::setTable(SharedTable table)
{
    if (table != m_table) {
        m_table = std::move(table);
        rearrange();
    }
}

void TableModel::setFilter(const QString& text)
{
    m_filter = text;
    rearrange();
}

void TableModel::sort(int column, Qt::SortOrder order)
{
    m_sortColumn = column;
    m_sortOrder = order;
    rearrange();
}

TableModel::SharedArrangement TableModel::arrange(const SharedTable& table, const QString& filter, int column,
                                                  Qt::SortOrder order, const Arrangement& before)
{
    const auto next = sharedLarge(Arrangement{table, before.titles});
    if (!table) {
        return next;
    }
    next->titles = table->titles();
    try {
        const Filter parsed(filter);
        next->completions = completionsOf(filter, *table);
        next->rows = parsed.rowsOf(*table);
        next->doubt = parsed.doubtAbout(*table);
    } catch (const Error& error) {
        next->problem = error.sentence();
    }
    if (column >= 0 && column < next->titles.size()) {
        sortRows(next->rows, *table, column, order);
    }
    next->passes.resize(static_cast<size_t>(table->rowCount()));
    for (const int row : std::as_const(next->rows)) {
        next->passes[static_cast<size_t>(row)] = true;
        next->rowByKey.insert(table->key(row), static_cast<int>(next->keys.size()));
        next->keys << table->key(row);
    }
    next->sameKeys = next->keys == before.keys;
    return next;
}

// One at a time: what is asked for meanwhile is done once, afterwards.
void TableModel::rearrange()
{
    m_outdated = m_arranging;
    if (std::exchange(m_arranging, true)) {
        return;
    }
    const auto work = [table = m_table, filter = m_filter, column = m_sortColumn, order = m_sortOrder,
                       before = m_shown] { return arrange(table, filter, column, order, *before); };
    const auto done = [this](const SharedArrangement& next) {
        m_arranging = false;
        show(next);
        if (m_outdated) {
            rearrange();
        }
        Q_EMIT arranged();
    };
    tasks::inBackground(this, work, done, {}, QThreadPool::globalInstance());
}

void TableModel::show(SharedArrangement next)
{
    if (next->titles != m_shown->titles) {
        beginResetModel();
        m_shown.swap(next);
        endResetModel();
    } else if (next->sameKeys) {
        m_shown.swap(next);
        if (rowCount() > 0) {
            Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        }
    } else {
        Q_EMIT aboutToReorder();
        Q_EMIT layoutAboutToBeChanged();
        m_shown.swap(next);
        for (const QModelIndex& old : persistentIndexList()) {
            changePersistentIndex(old, index(rowOf(next->keys.value(old.row())), old.column()));
        }
        Q_EMIT layoutChanged();
    }
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(rows().size());
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_shown->titles.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::AccessibleTextRole)) {
        return {};
    }
    return printable(cell(index.row(), index.column()).shown());
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_shown->titles.value(section)
                                                                    : QVariant();
}

void TableModel::select(QSet<QString> keys)
{
    if (keys != m_selection) {
        m_selection = std::move(keys);
        Q_EMIT selectionChanged();
    }
}

void TableModel::selectShown()
{
    if (m_arranging) {
        connect(this, &TableModel::arranged, this, &TableModel::selectShown,
                static_cast<Qt::ConnectionType>(Qt::SingleShotConnection | Qt::QueuedConnection));
    } else {
        select({m_shown->keys.begin(), m_shown->keys.end()});
    }
}

QStringList TableModel::selectedKeys() const
{
    QStringList keys;
    if (!m_selection.isEmpty()) {
        std::copy_if(m_shown->keys.begin(), m_shown->keys.end(), std::back_inserter(keys),
                     [this](const QString& key) { return isSelected(key); });
    }
    return keys;
}

void TableModel::exportTo(const QString& path)
{
    if (!table()) {
        return;
    }
    const auto write = [shown = m_shown, path] {
        writeFile(path, path.endsWith(".json") ? toJsonText(*shown->table, shown->rows)
                                               : toCsv(*shown->table, shown->rows));
        return "Exported " + counted(shown->rows.size(), "row") + " to " + path;
    };
    tasks::inBackground(
        this, write, [this](const QString& message) { Q_EMIT exported(message, true); },
        [this](const Error& error) { Q_EMIT exported(error.cause(), false); });
}

} // namespace hpcdeck::tables
