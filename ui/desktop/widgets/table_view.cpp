#include "ui/desktop/widgets/table_view.h"

#include "models/tables/export.h"
#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/look.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>

namespace hpcdeck::desktop {

namespace {

// A long table is not read through for this.
bool isEmptyColumn(const tables::Table& table, int column)
{
    constexpr int mostRowsRead = 2000;
    if (table.rowCount() == 0 || table.rowCount() > mostRowsRead) {
        return false;
    }
    for (int row = 0; row < table.rowCount(); ++row) {
        if (!table.cell(row, column).shown().isEmpty()) {
            return false;
        }
    }
    return true;
}

} // namespace

TableView::TableView(const QString& name, tables::TableMemory* memory)
    : m_name(name), m_memory(memory), m_painter(new CellPainter(m_model)),
      m_columns(*this, m_model, *m_painter)
{
    setObjectName(name + " table");
    setAccessibleName(name);
    setModel(&m_model);
    setItemDelegate(m_painter);
    setMouseTracking(true);
    setSelectionBehavior(SelectRows);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + near + 2);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);

    // Qt would keep an index for each selected cell across a change of order, which is slow for thousands.
    connect(&m_model, &tables::TableModel::aboutToReorder, this, [this] {
        const QScopedValueRollback following(m_following, true);
        selectionModel()->clearSelection();
    });
    connect(&m_model, &tables::TableModel::layoutChanged, this, &TableView::showSelection);
    connect(&m_model, &tables::TableModel::modelReset, this, &TableView::showSelection);
    connect(&m_model, &tables::TableModel::selectionChanged, this, &TableView::showSelection);
    connect(&m_model, &tables::TableModel::arranged, this, &TableView::followRows);
    if (memory != nullptr) {
        connect(memory, &tables::TableMemory::changed, this, &TableView::followRows);
        horizontalHeader()->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(horizontalHeader(), &QWidget::customContextMenuRequested, this, [this](const QPoint& at) {
            popUp(this, horizontalHeader()->mapToGlobal(at), [this](QMenu& menu) { fillColumnMenu(menu); });
        });
    }
}

void TableView::setPlaceholders(const QString& loading, const QString& empty)
{
    m_loading = loading;
    m_empty = empty;
    viewport()->update();
}

void TableView::reveal(const QStringList& keys)
{
    m_model.select({keys.begin(), keys.end()});
    m_awaited = keys.value(0);
    setFocus();
    followRows();
}

void TableView::followRows()
{
    if (const tables::SharedTable& table = m_model.table()) {
        m_columns.setShown([&](int column) {
            if (m_memory == nullptr) {
                return table->appears(column) != tables::Appears::OnRequest;
            }
            const bool isChosen = m_memory->isChosen(m_name, table->titles().at(column));
            return m_memory->isShown(m_name, *table, column) && (isChosen || !isEmptyColumn(*table, column));
        });
    }
    if (const int row = m_model.rowOf(m_awaited); row >= 0 && m_model.isSettled()) {
        m_awaited.clear();
        selectionModel()->setCurrentIndex(m_model.index(row, 0), QItemSelectionModel::NoUpdate);
        scrollTo(currentIndex(), PositionAtCenter);
    }
    m_columns.fit();
}

void TableView::fillColumnMenu(QMenu& menu)
{
    for (int column = 1; column < m_model.columnCount(); ++column) {
        const QString title = m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        const bool isShown = !isColumnHidden(column);
        QAction* item =
            addItem(menu, title, [this, title, isShown] { m_memory->setShown(m_name, title, !isShown); });
        item->setCheckable(true);
        item->setChecked(isShown);
    }
}

void TableView::fillRowMenu(QMenu& menu, int row)
{
    QList<int> chosen;
    for (const QString& key : m_model.selectedKeys()) {
        chosen << m_model.rows()[m_model.rowOf(key)];
    }
    if (chosen.isEmpty() && row >= 0) {
        chosen << m_model.rows()[row];
    }
    if (chosen.isEmpty()) {
        return;
    }

    const tables::SharedTable table = m_model.table();
    if (chosen.size() == 1) {
        addLinks(menu, table->links(chosen.first()));
    }
    menu.addSeparator();
    if (addActions) {
        addActions(menu);
    }
    menu.addSeparator();
    addItem(menu, "Copy " + counted(chosen.size(), "row"), [table, chosen] {
        QGuiApplication::clipboard()->setText(QString::fromUtf8(tables::toPlainText(*table, chosen, false)));
    });
}

void TableView::contextMenuEvent(QContextMenuEvent* event)
{
    const bool byMouse = event->reason() == QContextMenuEvent::Mouse;
    const QModelIndex index = byMouse ? indexAt(event->pos()) : currentIndex();
    if (!index.isValid()) {
        return;
    }
    if (!m_model.isSelected(m_model.key(index.row()))) {
        selectRow(index.row());
    }
    const QPoint at = byMouse ? event->globalPos() : viewport()->mapToGlobal(visualRect(index).bottomLeft());
    popUp(this, at, [&](QMenu& menu) {
        fillRowMenu(menu, index.row());
        if (const QString text = m_model.cell(index.row(), index.column()).text; !text.isEmpty()) {
            addCopy(menu, "Copy “" + text.left(200) + "”", printableLines(text));
        }
    });
}

QModelIndex TableView::linkAt(const QPoint& point) const
{
    const QModelIndex index = indexAt(point);
    if (!index.isValid() || !m_painter->linkOf(index)) {
        return {};
    }
    const tables::Cell cell = m_model.cell(index.row(), index.column());
    QRect text = m_painter->roomForText(cell, visualRect(index));
    text.setWidth(fontMetrics().horizontalAdvance(printable(cell.shown().left(400))));
    return text.contains(point) ? index : QModelIndex();
}

void TableView::hover(const QModelIndex& index)
{
    if (std::exchange(m_painter->hovered, index) != index) {
        viewport()->setCursor(index.isValid() ? Qt::PointingHandCursor : Qt::ArrowCursor);
        viewport()->update();
    }
}

void TableView::mouseMoveEvent(QMouseEvent* event)
{
    hover(linkAt(event->pos()));
    QTableView::mouseMoveEvent(event);
}

void TableView::mousePressEvent(QMouseEvent* event)
{
    const bool isPlainClick = event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier;
    const QModelIndex pressed = isPlainClick ? linkAt(event->pos()) : QModelIndex();
    m_pressedAt = event->pos();
    m_pressedLink = pressed.isValid() ? m_painter->linkOf(pressed) : std::nullopt;
    QTableView::mousePressEvent(event);
}

// The link is the one that was pressed, as selecting its row may move the columns.
void TableView::mouseReleaseEvent(QMouseEvent* event)
{
    QTableView::mouseReleaseEvent(event);
    const std::optional<tables::Link> link = std::exchange(m_pressedLink, std::nullopt);
    if (link && (event->pos() - m_pressedAt).manhattanLength() < QApplication::startDragDistance()) {
        openLink(this, *link);
    }
}

void TableView::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    m_columns.fit();
}

void TableView::showSelection()
{
    if (m_following) {
        return;
    }
    const QScopedValueRollback following(m_following, true);
    QItemSelection selection;
    for (int row = 0, count = m_model.hasSelection() ? m_model.rowCount() : 0; row < count; ++row) {
        if (const int first = row; m_model.isSelected(m_model.key(row))) {
            while (row + 1 < count && m_model.isSelected(m_model.key(row + 1))) {
                ++row;
            }
            selection.select(m_model.index(first, 0), m_model.index(row, m_model.columnCount() - 1));
        }
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void TableView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    viewport()->update();
    if (m_following) {
        return;
    }
    QTableView::selectionChanged(selected, deselected);
    const QScopedValueRollback following(m_following, true);
    QSet<QString> keys;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            keys << m_model.key(row);
        }
    }
    m_model.select(keys);
}

bool TableView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave) {
        hover({});
    }
    if (event->type() != QEvent::ToolTip) {
        return QTableView::viewportEvent(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const QModelIndex index = indexAt(help->pos());
    const QString text = index.isValid()
                             ? printableLines(m_model.cell(index.row(), index.column()).text.left(2000))
                             : QString();
    const bool isCut =
        index.isValid() && fontMetrics().horizontalAdvance(text) > columnWidth(index.column()) - apart;
    QToolTip::showText(help->globalPos(),
                       isCut ? Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal) : QString(), this);
    return true;
}

void TableView::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model.rowCount() > 0) {
        return;
    }
    const QString problem = m_model.filterProblem();
    QString text = m_empty;
    if (!m_model.table()) {
        text = m_loading;
    } else if (!problem.isEmpty()) {
        text = problem;
    } else if (!m_model.filterDoubt().isEmpty()) {
        text = m_model.filterDoubt();
    } else if (m_model.table()->rowCount() > 0) {
        text = "Nothing matches. Clear the filter to see all.";
    }
    QPainter painter(viewport());
    painter.setPen(colourOf(problem.isEmpty() ? tables::Tone::Muted : tables::Tone::Bad));
    painter.drawText(viewport()->rect().adjusted(margin, 0, -margin, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     prose(printableLines(text)));
}

} // namespace hpcdeck::desktop
