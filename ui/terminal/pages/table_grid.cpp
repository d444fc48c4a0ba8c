#include "ui/terminal/pages/table_grid.h"

namespace hpcdeck::terminal {
namespace {

constexpr int narrowestColumn = 10;
constexpr int columnGap = 2;

QString textOf(const tables::Cell& cell)
{
    const bool isMarked = cell.tone != tables::Tone::Plain && !cell.text.isEmpty();
    return isMarked ? paint::markOf(cell.tone) + ' ' + cell.shown() : cell.shown();
}

QList<int> narrowedTo(int width, QList<int> widths)
{
    const auto add = [](int sum, int own) { return own > 0 ? sum + own + columnGap : sum; };
    widths.first() = std::min(widths.first(), widths.count(0) + 1 == widths.size() ? width : width / 2);
    const int total = std::accumulate(widths.begin(), widths.end(), -columnGap, add);
    for (int excess = total - width; excess > 0 && widths.size() > 1; --excess) {
        int& widest = *std::max_element(widths.begin() + 1, widths.end());
        widest -= widest > narrowestColumn ? 1 : 0;
    }
    int room = width;
    for (int& own : widths) {
        own = room < 4 ? 0 : std::min(own, room);
        room -= own > 0 ? own + columnGap : 0;
    }
    return widths;
}

} // namespace

void TableGrid::fit(int first, int end, int width, const std::function<bool(int)>& isShown)
{
    const QStringList titles = m_rows.table()->titles();
    m_widest.resize(titles.size());
    QList<int> wanted(titles.size());
    for (int column = 0; column < titles.size(); ++column) {
        const bool isScrolledAway = column > 0 && column <= shift;
        if (isScrolledAway || !isShown(column)) {
            continue;
        }
        for (int row = first; row < end; ++row) {
            m_widest[column] = std::max(m_widest[column], paint::widthOf(textOf(m_rows.cell(row, column))));
        }
        const int titleWidth = paint::widthOf(titles[column]) + (column == sorted ? 1 : 0);
        wanted[column] = m_widest[column] > 0 ? std::max(m_widest[column], titleWidth) : 0;
    }
    m_width = width - 1;
    m_widths = narrowedTo(m_width, wanted);
    m_cutsLast = wanted.last() > 0 && m_widths.last() < m_widest.last();
}

QString TableGrid::cutText(int row) const
{
    const QString text = m_rows.cell(row, m_rows.columnCount() - 1).shown();
    return paint::widthOf(text) > m_widths.last() ? text : QString();
}

int TableGrid::columnAt(int x) const
{
    int left = 1;
    for (int column = 0; column < m_widths.size(); ++column) {
        if (x >= left && x < left + m_widths[column]) {
            return column;
        }
        left += m_widths[column] > 0 ? m_widths[column] + columnGap : 0;
    }
    return -1;
}

paint::Element TableGrid::lineOf(const QString& mark, const std::function<paint::Element(int)>& cellIn) const
{
    paint::Elements cells{paint::strong(mark)};
    int room = m_width;
    for (int column = 0; column < m_widths.size(); ++column) {
        if (m_widths[column] > 0) {
            const int gap = std::clamp(room - m_widths[column], 0, columnGap);
            cells.push_back(cellIn(column));
            cells.push_back(paint::words(QString(gap, ' ')));
            room -= m_widths[column] + gap;
        }
    }
    return ftxui::hbox(cells);
}

paint::Element TableGrid::titleLine() const
{
    const QStringList titles = m_rows.table()->titles();
    const QString arrow = descending ? "↓" : "↑";
    return lineOf(" ", [&](int column) {
        const QString title = titles[column].toUpper() + (column == sorted ? arrow : "");
        return paint::words(paint::fitted(title, m_widths[column]), tables::Tone::Muted);
    });
}

paint::Element TableGrid::rowLine(int row, bool isCurrent) const
{
    const QList<tables::Link> links = isCurrent ? m_rows.links(row) : QList<tables::Link>();
    const paint::Element line = lineOf(m_rows.isSelected(m_rows.key(row)) ? "•" : " ", [&](int column) {
        const tables::Cell cell = m_rows.cell(row, column);
        const paint::Element text = paint::words(paint::fitted(textOf(cell), m_widths[column]),
                                                 isCurrent ? tables::Tone::Plain : cell.tone);
        const auto isHere = [&](const tables::Link& link) { return m_rows.showsAs(link, column); };
        return std::any_of(links.begin(), links.end(), isHere) ? ftxui::underlined(text) : text;
    });
    return isCurrent ? ftxui::inverted(line) : line;
}

} // namespace hpcdeck::terminal
