#include "ui/terminal/pages/table_page.h"

#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/table_menus.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {

TablePage::TablePage(Deck& deck, QString subject, QString title, QString noun)
    : Page(deck, std::move(subject)), memoryName(noun + 's'), m_title(std::move(title)),
      m_noun(std::move(noun))
{
    // The cursor stays on its row, wherever a refresh puts that.
    connect(&m_rows, &tables::TableModel::arranged, this, [this] {
        if (m_rows.rowOf(m_awaitedKey) >= 0) {
            m_currentKey = std::exchange(m_awaitedKey, {});
        }
        const int row = m_rows.rowOf(m_currentKey);
        m_cursor = std::clamp(row < 0 ? m_cursor : row, 0, std::max(m_rows.rowCount() - 1, 0));
        m_currentKey = current();
        this->deck().update();
    });
    connect(&deck.fleet().tableMemory(), &tables::TableMemory::changed, this, [&deck] { deck.update(); });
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

void TablePage::reveal(const tables::Link& link)
{
    m_givenFilter = link.filter;
    m_awaitedKey = link.key;
    m_rows.setFilter(link.filter);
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
           counted(all, m_noun) + (caveat.isEmpty() ? QString() : ", " + caveat);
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
    if (!m_rows.filterDoubt().isEmpty()) {
        return m_rows.filterDoubt();
    }
    if (m_rows.table()->rowCount() > 0) {
        return m_rows.filter() == m_givenFilter ? "Nothing matches the filter. Press / to change it."
                                                : "Nothing matches the filter. Esc clears it.";
    }
    return whenEmpty.isEmpty() ? "There is nothing here." : whenEmpty;
}

paint::Element TablePage::draw(QSize size)
{
    using namespace paint;
    if (const QString text = absence(); !text.isEmpty()) {
        return ftxui::vbox(wrapped('\n' + prose(text), size.width() - 2, tables::Tone::Plain, 2));
    }
    const auto isShown = [this](int column) {
        return deck().fleet().tableMemory().isShown(memoryName, *m_rows.table(), column);
    };
    const auto layOut = [&](int height) {
        m_height = std::max(height, 1);
        m_scroll.reveal(m_cursor, m_cursor, m_rows.rowCount(), m_height);
        m_grid.fit(m_scroll.top, std::min(m_scroll.top + m_height, m_rows.rowCount()), size.width(), isShown);
    };
    layOut(size.height() - 1);

    // The last column says why, so what does not fit of it is written out below.
    Elements foot = wrapped(m_rows.filterDoubt(), size.width() - 1, tables::Tone::Warning, 1);
    if (foot.empty() && m_grid.cutsLastColumn() && m_writesOutLastCell) {
        foot = wrapped(m_grid.cutText(m_cursor).left(400), size.width() - 1, tables::Tone::Plain, 1);
        foot.resize(2, words({}));
    }
    if (!foot.empty()) {
        layOut(size.height() - 1 - static_cast<int>(foot.size()));
    }

    Clicks& clicks = deck().clicks();
    Elements lines{
        clicks.on(m_grid.titleLine(), [this](const Key& press) { orderBy(m_grid.columnAt(press.at.x())); })};
    for (int row = m_scroll.top; row < std::min(m_scroll.top + m_height, m_rows.rowCount()); ++row) {
        const auto clicked = [this, key = m_rows.key(row)](const Key& press) {
            click(key, press, m_grid.columnAt(press.at.x()));
        };
        lines.push_back(clicks.on(m_grid.rowLine(row, row == m_cursor), clicked));
    }
    if (!foot.empty()) {
        lines.resize(m_height + 1, words({}));
    }
    return ftxui::vbox(lines << foot);
}

QList<tables::Link> TablePage::currentLinks() const
{
    return m_rows.rowCount() > 0 ? m_rows.links(m_cursor) : QList<tables::Link>();
}

void TablePage::click(const QString& key, const Key& press, int column)
{
    const int row = m_rows.rowOf(key);
    if (row < 0) {
        return;
    }
    const bool wasCurrent = row == m_cursor;
    moveTo(row);
    if (press.name == "right-click") {
        openRowMenu();
    } else if (wasCurrent) {
        const QList<tables::Link> links = currentLinks();
        const auto isClicked = [&](const tables::Link& link) { return m_rows.showsAs(link, column); };
        if (const auto link = std::find_if(links.begin(), links.end(), isClicked); link != links.end()) {
            deck().visit(*link);
        } else {
            deck().take({"enter"});
        }
    }
}

void TablePage::openRowMenu()
{
    QList<MenuItem> items{{"Show every cell", {}, [this] { showCells(); }}};
    items << itemsOf(deck(), currentLinks());
    for (const Binding& action : rowActions()) {
        items << MenuItem{action.label.first(1).toUpper() + action.label.sliced(1) + "…", action.key,
                          action.run};
    }
    const QStringList keys = chosen();
    deck().push(new MenuPage(deck(),
                             keys.size() > 1 ? counted(keys.size(), m_noun)
                                             : m_title + ": " + m_rows.cell(m_cursor, 0).text,
                             items));
}

void TablePage::orderBy(int column)
{
    m_grid.descending = std::exchange(m_grid.sorted, column) == column && !m_grid.descending;
    m_currentKey.clear();
    m_cursor = 0;
    m_rows.sort(column, m_grid.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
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
        items << MenuItem{title, column == m_grid.sorted ? "the other way round" : "",
                          [this, column] { orderBy(column); }};
    }
    deck().push(new MenuPage(deck(), "Order by", items));
}

// Those that are about the table as a whole.
QList<Binding> TablePage::viewBindings()
{
    const auto filter = [this] {
        deck().ask({.label = "/",
                    .text = m_rows.filter(),
                    .edited = [this](const QString& text) { m_rows.setFilter(text); },
                    .completions = [this] { return m_rows.completions(); }});
    };
    const auto save = [this] {
        deck().askWhereToWrite(m_noun + "s.csv", [this](const QString& path) { m_rows.exportTo(path); });
    };
    QList<Binding> keys{{"/", "filter", filter, m_rows.table() && m_rows.table()->rowCount() > 0},
                        {"F", "ready-made and saved filters",
                         [this] { openFilterMenu(deck(), memoryName, m_rows, readyFilters); }, false},
                        {"o", "order by a column", [this] { chooseOrder(); }, false},
                        {"w", "write to a .csv or .json file", save, false}};
    if (m_rows.table()) {
        keys << Binding{"V", "choose the visible columns",
                        [this] { openColumnMenu(deck(), memoryName, m_rows.table()); }, false};
    }
    return keys;
}

QList<Binding> TablePage::bindings()
{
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
        keys << rowActions() << Binding{"e", "menu", [this] { openRowMenu(); }};
    }
    if (m_marks && m_rows.rowCount() > 0) {
        keys << Binding{"space", "mark", mark}
             << Binding{"*", "mark all that are shown", [this] { m_rows.selectShown(); }, false};
    }
    if (m_rows.hasSelection()) {
        keys << Binding{"esc", "unmark", [this] { m_rows.select({}); }};
    } else if (!m_rows.filter().isEmpty() && m_rows.filter() != m_givenFilter) {
        keys << Binding{"esc", "clear filter", [this] { m_rows.setFilter({}); }};
    }
    return keys + viewBindings();
}

bool TablePage::take(const Key& key)
{
    const int sideways = sidewaysStepOf(key);
    m_grid.shift = std::clamp(m_grid.shift + sideways, 0, std::max(m_rows.columnCount() - 2, 0));
    int row = m_cursor;
    const bool moved = paint::Scroll::move(key.name, row, m_rows.rowCount(), m_height);
    moveTo(row);
    return moved || sideways != 0;
}

} // namespace hpcdeck::terminal
