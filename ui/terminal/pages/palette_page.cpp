#include "ui/terminal/pages/palette_page.h"

#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

PalettePage::PalettePage(Deck& deck, const QString& subject, const QString& cluster)
    : Page(deck, subject), m_palette(deck.fleet(), cluster)
{
    connect(&m_palette, &search::Palette::changed, this, [this] {
        m_cursor = 0;
        this->deck().update();
    });
}

paint::Element PalettePage::draw(QSize size)
{
    using namespace paint;
    const QList<search::Match>& matches = m_palette.matches();
    int titles = 0;
    for (const search::Match& match : matches) {
        titles = std::max(titles, std::min(widthOf(match.link.title) + 2, size.width() / 2));
    }
    Elements lines;
    for (const search::Match& match : matches) {
        const bool isCurrent = std::ssize(lines) == m_cursor;
        const Element note = words(fitted(match.note, size.width() - titles - 3),
                                   isCurrent ? tables::Tone::Plain : tables::Tone::Muted);
        const Element line = ftxui::hbox({words("  " + fitted(match.link.title, titles) + ' '), note});
        lines.push_back(deck().clicks().onAny(isCurrent ? ftxui::inverted(line) : line,
                                              [this, link = match.link] { open(link); }));
    }
    if (matches.isEmpty()) {
        lines = wrapped(m_palette.whyNone(), size.width() - 2, tables::Tone::Plain, 2);
    }

    // A match that is cut, such as why a job waits, is written out below.
    const QString note = matches.value(m_cursor).note;
    Elements foot = widthOf(note) > size.width() - titles - 3
                        ? wrapped(note, size.width() - 2, tables::Tone::Plain, 2)
                        : Elements();
    foot.resize(2, words({}));
    const int room = size.height() - 4;
    m_scroll.reveal(m_cursor, m_cursor, static_cast<int>(lines.size()), room);
    const Element typed = ftxui::hbox({strong(" :"), m_typed.draw(size.width() - 3)});
    return ftxui::vbox({typed, words({}), m_scroll.window(lines, room), ftxui::vbox(foot)});
}

QList<Binding> PalettePage::bindings()
{
    return {{"enter", "open"}, {"tab", "complete"}, {"↑↓", "choose"}, {"esc", "cancel"}};
}

void PalettePage::open(const tables::Link& link)
{
    deck().close(this);
    deck().visit(link);
}

bool PalettePage::take(const Key& key)
{
    if (key.name == "esc") {
        deck().close(this);
        return true;
    }
    if (!QStringList{"enter", "tab", "up", "down", "pgup", "pgdn"}.contains(key.name)) {
        m_typed.take(key);
        m_palette.setText(m_typed.text());
        return true;
    }

    m_palette.settle();
    const QList<search::Match>& matches = m_palette.matches();
    if (key.name == "enter" && matches.isEmpty()) {
        deck().close(this);
        deck().say(m_palette.whyNone(), tables::Tone::Bad);
    } else if (key.name == "enter") {
        open(matches[m_cursor].link);
    } else if (key.name == "tab" && !matches.isEmpty()) {
        m_typed = LineEditor(matches[m_cursor].completion.trimmed() + ' ');
        m_palette.setText(m_typed.text());
    } else {
        paint::Scroll::move(key.name, m_cursor, static_cast<int>(matches.size()), 10);
    }
    return true;
}

} // namespace hpcdeck::terminal
