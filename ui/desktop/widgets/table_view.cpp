#include "ui/desktop/widgets/table_view.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/look.h"

#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolTip>

namespace hpcdeck::desktop {
namespace {

constexpr int markRoom = 18;
constexpr int barRoom = 52;

class CellDelegate : public QStyledItemDelegate {
public:
    explicit CellDelegate(tables::TableModel& model) : QStyledItemDelegate(&model), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const tables::Cell cell = m_model.cell(index.row(), index.column());
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        QRect room = option.rect.adjusted(near, 0, -tight, 0);
        if (cell.tone != tables::Tone::Plain) {
            paintMark(*painter, QPointF(room.left() + 5, room.center().y() + 1), cell.tone);
            room.setLeft(room.left() + markRoom);
        }
        if (cell.fraction) {
            QRect bar(room.left(), room.center().y() - 2, barRoom - near, 6);
            painter->fillRect(bar, lineColour());
            bar.setWidth(static_cast<int>(std::ceil(bar.width() * std::min(1.0, *cell.fraction))));
            painter->fillRect(bar, colourOf(tables::Tone::Busy));
            room.setLeft(room.left() + barRoom);
        }
        painter->setPen(colourOf(cell.tone == tables::Tone::Bad || cell.tone == tables::Tone::Muted
                                     ? cell.tone
                                     : tables::Tone::Plain));
        painter->drawText(
            room, Qt::AlignVCenter | Qt::TextSingleLine,
            option.fontMetrics.elidedText(printable(cell.text.left(400)), Qt::ElideRight, room.width()));
    }

private:
    tables::TableModel& m_model;
};

} // namespace

TableView::TableView(const QString& name)
{
    setObjectName(name + " table");
    setAccessibleName(name);
    setModel(&m_model);
    setItemDelegate(new CellDelegate(m_model));
    setSelectionBehavior(SelectRows);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + near + 2);
    horizontalHeader()->setStretchLastSection(true);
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
    connect(&m_model, &tables::TableModel::selectionChanged, this, &TableView::showSelection);
    connect(&m_model, &tables::TableModel::modelReset, this, [this] { m_fittedRows = -1; });
    connect(&m_model, &tables::TableModel::arranged, this, &TableView::fitColumns);
}

void TableView::setPlaceholders(const QString& loading, const QString& empty)
{
    m_loading = loading;
    m_empty = empty;
    viewport()->update();
}

// By a sample of the rows. A column only grows, so that the table does not jump about.
void TableView::fitColumns()
{
    constexpr int sample = 24;
    const int count = m_model.rowCount();
    if (m_fittedRows >= sample) {
        viewport()->update();
        return;
    }
    for (int column = 0; column < m_model.columnCount() - 1; ++column) {
        int width = m_fittedRows < 0
                        ? fontMetrics().horizontalAdvance(
                              m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) +
                              2 * apart
                        : columnWidth(column);
        for (int row = 0; row < count; row += std::max(1, count / sample)) {
            const tables::Cell cell = m_model.cell(row, column);
            const int extra =
                (cell.tone != tables::Tone::Plain ? markRoom + (count > sample ? margin : 0) : 0) +
                (cell.fraction ? barRoom : 0) + margin;
            width = std::max(
                width, std::min(320, fontMetrics().horizontalAdvance(printable(cell.text.left(80))) + extra));
        }
        setColumnWidth(column, width);
    }
    m_fittedRows = count;
    viewport()->update();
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
    } else if (m_model.table()->rowCount() > 0) {
        text = "Nothing matches. Clear the filter to see all.";
    }
    QPainter painter(viewport());
    painter.setPen(colourOf(problem.isEmpty() ? tables::Tone::Muted : tables::Tone::Bad));
    painter.drawText(viewport()->rect().adjusted(margin, 0, -margin, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     printableLines(text));
}

} // namespace hpcdeck::desktop
