#include "ui/terminal/pages/menu_page.h"

#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

MenuPage::MenuPage(Deck& deck, QString title, QList<MenuItem> items, int current)
    : Page(deck, {}), m_title(std::move(title)), m_items(std::move(items)), m_cursor(std::max(current, 0))
{
}

paint::Element MenuPage::draw(QSize size)
{
    using namespace paint;
    int titles = 0;
    for (const MenuItem& item : std::as_const(m_items)) {
        titles = std::max(titles, std::min(widthOf(item.title) + 3, size.width() - 12));
    }
    Elements lines;
    for (const MenuItem& item : std::as_const(m_items)) {
        const bool isCurrent = std::ssize(lines) == m_cursor;
        const Element line = ftxui::hbox({words("  " + fitted(item.title, titles)),
                                          words(fitted(item.note, size.width() - titles - 2),
                                                isCurrent ? tables::Tone::Plain : tables::Tone::Muted)});
        const auto chosen = [this, index = static_cast<int>(lines.size())] { choose(index); };
        lines.push_back(deck().clicks().onAny(isCurrent ? ftxui::inverted(line) : line, chosen));
    }
    const QString note = m_items.value(m_cursor).note;
    Elements foot = widthOf(note) > size.width() - titles - 2
                        ? wrapped(note, size.width() - 2, tables::Tone::Plain, 2)
                        : Elements();
    const int room =
        std::min(size.height() - static_cast<int>(foot.size()) - 1, static_cast<int>(lines.size()));
    m_scroll.reveal(m_cursor, m_cursor, static_cast<int>(lines.size()), room);
    return ftxui::vbox({m_scroll.window(lines, room), words({}), ftxui::vbox(foot)});
}

void MenuPage::choose(int index)
{
    const MenuItem item = m_items.value(index);
    deck().close(this);
    if (item.run) {
        item.run();
    }
}

QList<Binding> MenuPage::bindings()
{
    return {{"enter", "choose", [this] { choose(m_cursor); }}};
}

QList<MenuItem> itemsOf(Deck& deck, const QList<tables::Link>& links)
{
    QList<MenuItem> items;
    for (const tables::Link& link : links) {
        items << MenuItem{link.title, link.filter, [&deck, link] { deck.visit(link); }};
    }
    return items;
}

bool MenuPage::take(const Key& key)
{
    return paint::Scroll::move(key.name, m_cursor, static_cast<int>(m_items.size()), 10);
}

} // namespace hpcdeck::terminal
