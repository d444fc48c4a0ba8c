#include "ui/desktop/widgets/column_fit.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/look.h"

#include <QGuiApplication>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace hpcdeck::desktop {

namespace {

constexpr int widestBeforeLast = 320;
constexpr int narrowestCut = 110;
// The last column has the reason or the story. Beyond this it is cut, rather than the others.
constexpr int roomForLast = 260;

} // namespace

ColumnFit::ColumnFit(QTableView& view, tables::TableModel& model, CellPainter& painter)
    : m_view(view), m_model(model), m_painter(painter)
{
    connect(&model, &tables::TableModel::modelReset, this, [this] { m_needs.clear(); });
    connect(view.verticalScrollBar(), &QScrollBar::valueChanged, this, &ColumnFit::fit);
    connect(view.horizontalHeader(), &QHeaderView::sectionResized, this, [this](int column) {
        // The header also resizes hidden columns by itself, when the rows change.
        const bool isDragged =
            m_view.horizontalHeader()->underMouse() && QGuiApplication::mouseButtons() != Qt::NoButton;
        if (isDragged && !m_isFitting && column < m_needs.size()) {
            m_needs[column].isSetByHand = true;
        }
    });
}

void ColumnFit::setShown(const std::function<bool(int)>& isShown)
{
    const QScopedValueRollback fitting(m_isFitting, true);
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (const bool hidden = !isShown(column); hidden != m_view.isColumnHidden(column)) {
            m_view.setColumnHidden(column, hidden);
        }
    }
}

QList<int> ColumnFit::shownColumns() const
{
    QList<int> columns;
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (!m_view.isColumnHidden(column)) {
            columns << column;
        }
    }
    return columns;
}

void ColumnFit::measure(int row)
{
    for (const int column : shownColumns()) {
        const tables::Cell cell = m_model.cell(row, column);
        Need& need = m_needs[column];
        need.hasBar = need.hasBar || cell.fraction;
        if (cell.shown().size() > need.letters) {
            need.letters = cell.shown().size();
            const int mark = cell.tone != tables::Tone::Plain ? CellPainter::markRoom : 0;
            const int text = m_view.fontMetrics().horizontalAdvance(printable(cell.shown().left(400)));
            need.width = std::max(need.width, mark + text);
        }
    }
}

int ColumnFit::widthOf(int column, int gap, bool withBars) const
{
    const Need& need = m_needs[column];
    if (need.isSetByHand) {
        return m_view.columnWidth(column);
    }
    const int width = need.width + (need.hasBar && withBars ? CellPainter::barRoom : 0) + gap;
    const bool isCapped = column + 1 < m_needs.size() && gap < margin;
    return isCapped ? std::min(width, column == 0 ? widestBeforeLast : m_widest) : width;
}

void ColumnFit::fit()
{
    if (m_isFitting || m_model.columnCount() == 0) {
        return;
    }
    const QScopedValueRollback fitting(m_isFitting, true);
    while (m_needs.size() < m_model.columnCount()) {
        const QVariant title =
            m_model.headerData(static_cast<int>(m_needs.size()), Qt::Horizontal, Qt::DisplayRole);
        m_needs << Need{.width = m_view.fontMetrics().horizontalAdvance(title.toString())};
    }
    const int first = std::max(m_view.rowAt(0), 0);
    const int inSight = m_view.viewport()->height() / m_view.verticalHeader()->defaultSectionSize() + 1;
    for (int row = first; row < std::min(first + inSight, m_model.rowCount()); ++row) {
        measure(row);
    }

    const QList<int> columns = shownColumns();
    const auto spareWith = [&](int gap, bool withBars) {
        int spare = m_view.viewport()->width();
        for (const int column : columns) {
            spare -= widthOf(column, gap, withBars);
        }
        return spare;
    };
    m_widest = widestBeforeLast;
    const int gap = spareWith(margin + near, true) >= 0 ? margin + near : apart + tight;
    m_painter.showsBars = spareWith(gap, true) >= 0;
    const int last = widthOf(columns.last(), gap, m_painter.showsBars);
    const int mostCutOfLast = std::max(last - roomForLast, 0);
    while (spareWith(gap, m_painter.showsBars) + mostCutOfLast < 0 && m_widest > narrowestCut) {
        m_widest -= 10;
    }
    const int spare = std::max(spareWith(gap, m_painter.showsBars), std::min(narrowestCut - last, 0));
    for (const int column : columns) {
        const bool takesSpare = column == columns.last() && !m_needs[column].isSetByHand;
        m_view.setColumnWidth(column, widthOf(column, gap, m_painter.showsBars) + (takesSpare ? spare : 0));
    }
    m_view.viewport()->update();
}

} // namespace hpcdeck::desktop
