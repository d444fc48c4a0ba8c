#include "ui/terminal/pages/table_menus.h"

#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"

namespace hpcdeck::terminal {

void openColumnMenu(Deck& deck, const QString& name, const tables::SharedTable& table, int current)
{
    tables::TableMemory& memory = deck.fleet().tableMemory();
    const QStringList titles = table->titles();
    QList<MenuItem> items;
    for (int column = 1; column < titles.size(); ++column) {
        const bool isShown = memory.isShown(name, *table, column);
        const auto toggle = [&deck, &memory, name, table, column, isShown] {
            memory.setShown(name, table->titles().at(column), !isShown);
            openColumnMenu(deck, name, table, column - 1);
        };
        items << MenuItem{(isShown ? "[x] " : "[ ] ") + titles[column], {}, toggle};
    }
    deck.push(new MenuPage(deck, "Columns", items, current));
}

void openFilterMenu(Deck& deck, const QString& name, tables::TableModel& rows,
                    const QList<tables::NamedFilter>& ready)
{
    tables::TableMemory& memory = deck.fleet().tableMemory();
    const QStringList saved = memory.savedFilters(name);
    const QString current = rows.filter().trimmed();
    QList<MenuItem> items;
    if (const bool isSaved = saved.contains(current);
        isSaved || (!current.isEmpty() && rows.filterProblem().isEmpty())) {
        const auto toggle = [&memory, name, current, isSaved] { memory.setSaved(name, current, !isSaved); };
        items << MenuItem{isSaved ? "Forget this filter" : "Save this filter", current, toggle};
    }
    for (const QString& filter : saved) {
        items << MenuItem{filter, "saved", [&rows, filter] { rows.setFilter(filter); }};
    }
    for (const tables::NamedFilter& filter : ready) {
        items << MenuItem{filter.title, filter.text, [&rows, filter] { rows.setFilter(filter.text); }};
    }
    if (items.isEmpty()) {
        deck.say("No filter is saved for this table. Type one with /, and then press F to save it.");
    } else {
        deck.push(new MenuPage(deck, "Filters", items));
    }
}

} // namespace hpcdeck::terminal
