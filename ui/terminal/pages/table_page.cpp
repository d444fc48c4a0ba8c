#include "ui/terminal/pages/table_page.h"

#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {
namespace {

constexpr int narrowestColumn = 10;
constexpr int columnGap = 2;

QString textOf(const tables::Cell& cell)
{
    return cell.tone == tables::Tone::Plain || cell.text.isEmpty()
               ? cell.text
               : paint::markOf(cell.tone) + ' ' + cell.text;
}

} // namespace

TablePage::TablePage(Deck& deck, QString subject, QString title, QString noun)
    : Page(deck, std::move(subject)), m_title(std::move(title)), m_noun(std::move(noun))
{
    // The cursor stays on its row, wherever a refresh puts that.
    connect(&m_rows, &tables::TableModel::arranged, this, [this] {
        const int row = m_rows.rowOf(m_currentKey);
        m_cursor = std::clamp(row < 0 ? m_cursor : row, 0, std::max(m_rows.rowCount() - 1, 0));
        m_currentKey = current();
        this->deck().update();
    });
    connect(&m_rows, &tables::TableModel::selectionChanged, &deck, &Deck::update);
    connect(&m_rows, &tables::TableModel::exported, this, [&deck](const QString& message, bool ok) {
        deck.say(message, ok ? tables::Tone::Good : tables::Tone::Bad);
    });
}

QStringList TablePage::chosen() const
{
    const QStringList marked = m_rows.selectedKeys();
    return !marked.isEmpty() || current().isEmpty() ? marked : QStringList(current());
}

void TablePage::load(const std::function<tables::SharedTable()>& read)
{
    tasks::inBackground(
        this, read, [this](const tables::SharedTable& table) { m_rows.setTable(table); },
        [this](const Error& error) {
            whileLoading = error.text();
            m_rows.setTable(nullptr);
            deck().update();
        });
}

void TablePage::refresh()
{
    if (onRefresh) {
        onRefresh();
    }
}

int TablePage::sidewaysStepOf(const Key& key)
{
    static const QHash<QString, int> steps{{"right", 1}, {"l", 1}, {"left", -1}, {"h", -1}};
    return steps.value(key.name);
}

void TablePage::moveTo(int row)
{
    m_cursor = row;
    m_currentKey = current();
}

QString TablePage::title() const
{
    return m_title + (m_rows.filter().isEmpty() ? QString() : "  /" + m_rows.filter());
}

QString TablePage::note() const
{
    if (!m_rows.table() || m_rows.table()->rowCount() == 0) {
        return {};
    }
    const int all = m_rows.table()->rowCount();
    const qsizetype marked = m_rows.selectedKeys().size();
    return (marked > 0 ? grouped(marked) + " marked, " : QString()) +
           (m_rows.rowCount() == all ? QString() : grouped(m_rows.rowCount()) + " of ") +
           counted(all, m_noun);
}

QString TablePage::absence() const
{
    if (m_rows.rowCount() > 0) {
        return {};
    }
    if (!m_rows.table()) {
        return whileLoading;
    }
    if (!m_rows.filterProblem().isEmpty()) {
        return m_rows.filterProblem();
    }
    if (m_rows.table()->rowCount() > 0) {
        return "Nothing matches the filter. Esc clears it.";
    }
    return whenEmpty.isEmpty() ? "There is nothing here." : whenEmpty;
}

// A column is as wide as the widest cell seen in it. The widest give way first, and one that is empty takes
// no room.
QList<int> TablePage::columnWidths(int last, int width)
{
    const QStringList titles = m_rows.table()->titles();
    m_widest.resize(titles.size());
    QList<int> widths(titles.size());
    for (int column = 0; column < titles.size(); ++column) {
        for (int row = m_scroll.top; row < last; ++row) {
            m_widest[column] = std::max(m_widest[column], paint::widthOf(textOf(m_rows.cell(row, column))));
        }
        const bool isScrolledAway = column > 0 && column <= m_shift;
        const int titleWidth = paint::widthOf(titles[column]) + (column == m_sorted ? 1 : 0);
        if (m_widest[column] > 0 && !isScrolledAway) {
            widths[column] = std::max(m_widest[column], titleWidth);
        }
    }
    const auto total = [&] {
        return std::accumulate(widths.begin(), widths.end(), 0,
                               [](int sum, int own) { return own > 0 ? sum + own + columnGap : sum; });
    };
    widths.first() = std::min(widths.first(), widths.count(0) + 1 == widths.size() ? width : width / 2);
    for (int excess = total() - columnGap - width; excess > 0 && widths.size() > 1; --excess) {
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

paint::Element TablePage::draw(QSize size)
{
    using namespace paint;
    if (const QString text = absence(); !text.isEmpty()) {
        return ftxui::vbox(wrapped('\n' + text, size.width() - 2, tables::Tone::Plain, 2));
    }
    m_height = std::max(size.height() - 1, 1);
    m_scroll.reveal(m_cursor, m_cursor, m_rows.rowCount(), m_height);
    const int last = std::min(m_scroll.top + m_height, m_rows.rowCount());
    const QList<int> widths = columnWidths(last, size.width() - 1);
    const auto lineOf = [&](const QString& mark, const std::function<tables::Cell(int)>& cellIn) {
        Elements cells{strong(mark)};
        int room = size.width() - 1;
        for (int column = 0; column < widths.size(); ++column) {
            if (widths[column] > 0) {
                const tables::Cell cell = cellIn(column);
                const int gap = std::clamp(room - widths[column], 0, columnGap);
                cells.push_back(words(fitted(cell.text, widths[column]) + QString(gap, ' '), cell.tone));
                room -= widths[column] + gap;
            }
        }
        return ftxui::hbox(cells);
    };

    const QStringList titles = m_rows.table()->titles();
    const QString arrow = m_descending ? "↓" : "↑";
    Elements lines{lineOf(" ", [&](int column) {
        return tables::Cell::state(titles[column].toUpper() + (column == m_sorted ? arrow : ""),
                                   tables::Tone::Muted);
    })};
    for (int row = m_scroll.top; row < last; ++row) {
        const Element line = lineOf(m_rows.isSelected(m_rows.key(row)) ? "•" : " ", [&](int column) {
            const tables::Cell cell = m_rows.cell(row, column);
            return tables::Cell::state(textOf(cell), row == m_cursor ? tables::Tone::Plain : cell.tone);
        });
        lines.push_back(row == m_cursor ? ftxui::inverted(line) : line);
    }
    return ftxui::vbox(lines);
}

void TablePage::showCells()
{
    details::DetailSection section{m_title};
    for (int column = 0; m_rows.rowCount() > 0 && column < m_rows.columnCount(); ++column) {
        section.fields.emplace_back(m_rows.table()->titles().at(column), m_rows.cell(m_cursor, column).text);
    }
    if (!section.fields.isEmpty()) {
        deck().push(new TextPage(deck(), subject(), "Details", {section}));
    }
}

void TablePage::chooseOrder()
{
    QList<MenuItem> items;
    for (const QString& title : m_rows.table() ? m_rows.table()->titles() : QStringList()) {
        const int column = static_cast<int>(items.size());
        items << MenuItem{title, column == m_sorted ? "the other way round" : "", [this, column] {
                              m_descending = std::exchange(m_sorted, column) == column && !m_descending;
                              m_currentKey.clear();
                              m_cursor = 0;
                              m_rows.sort(column, m_descending ? Qt::DescendingOrder : Qt::AscendingOrder);
                          }};
    }
    deck().push(new MenuPage(deck(), "Order by", items));
}

QList<Binding> TablePage::bindings()
{
    const auto filter = [this] {
        deck().ask({.label = "/", .text = m_rows.filter(), .edited = [this](const QString& text) {
                        m_rows.setFilter(text);
                    }});
    };
    const auto save = [this] {
        deck().ask({"Export to", [this](const QString& path) { m_rows.exportTo(path); }, m_noun + "s.csv"});
    };
    const auto mark = [this] {
        const QStringList marked = m_rows.selectedKeys();
        QSet<QString> keys(marked.begin(), marked.end());
        if (!keys.remove(current())) {
            keys << current();
        }
        m_rows.select(keys);
        moveTo(std::min(m_cursor + 1, m_rows.rowCount() - 1));
    };
    QList<Binding> keys = ownBindings ? ownBindings() : QList<Binding>();
    if (m_rows.rowCount() > 0) {
        keys << Binding{"enter", "details", [this] { showCells(); }};
    }
    if (m_marks && m_rows.rowCount() > 0) {
        keys << Binding{"space", "mark", mark}
             << Binding{"*", "mark all that are shown", [this] { m_rows.selectShown(); }, false};
    }
    if (m_rows.hasSelection()) {
        keys << Binding{"esc", "unmark", [this] { m_rows.select({}); }};
    } else if (!m_rows.filter().isEmpty()) {
        keys << Binding{"esc", "clear filter", [this] { m_rows.setFilter({}); }};
    }
    return keys << Binding{"/", "filter", filter, m_rows.table() && m_rows.table()->rowCount() > 0}
                << Binding{"o", "order by a column", [this] { chooseOrder(); }, false}
                << Binding{"w", "write to a .csv or .json file", save, false};
}

bool TablePage::take(const Key& key)
{
    const int sideways = sidewaysStepOf(key);
    m_shift = std::clamp(m_shift + sideways, 0, std::max(m_rows.columnCount() - 2, 0));
    int row = m_cursor;
    const bool moved = paint::Scroll::move(key.name, row, m_rows.rowCount(), m_height);
    moveTo(row);
    return moved || sideways != 0;
}

} // namespace hpcdeck::terminal
