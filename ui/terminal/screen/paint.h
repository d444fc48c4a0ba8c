#pragma once

#include "models/details/bars.h"
#include "models/details/section.h"
#include "models/details/timeline.h"
#include "models/tables/table.h"
#include "services/core/finding.h"

#include <ftxui/dom/elements.hpp>

namespace hpcdeck::terminal {

// Text and tones as FTXUI's elements. No text that goes through here can act on the terminal.
namespace paint {

using ftxui::Element;
using ftxui::Elements;

// As the locale says.
bool hasUnicode();
// Puts a look-alike or a question mark in the place of every other character.
void makeAscii(ftxui::Screen& screen);

// In the terminal's cells, once it is printable.
int widthOf(const QString& text);
// Cut or filled to exactly that width.
QString fitted(const QString& text, int width);

// Its colour, unless NO_COLOR is set.
Element toned(Element element, tables::Tone tone);
Element words(const QString& text, tables::Tone tone = tables::Tone::Plain);
Element strong(const QString& text, tables::Tone tone = tables::Tone::Plain);
// Each tone has a shape too, so that colour is never the only sign.
QString markOf(tables::Tone tone);
Element marked(const tables::Cell& cell);
Element bar(double share, int width, tables::Tone tone = tables::Tone::Busy);
// A line across, with a title on its left and a note on its right.
Element rule(const QString& title, const QString& note, int width);

// One element for each line.
Elements wrapped(const QString& text, int width, tables::Tone tone = tables::Tone::Plain, int indent = 0);
Elements linesOf(const QList<details::DetailSection>& sections, int width);
Elements linesOf(const Finding& finding, int width);
Elements linesOf(const details::Timeline& timeline, int width);
Elements linesOf(const QList<details::Bars>& charts, int width);
Elements& operator<<(Elements& lines, const Elements& more);

// Which lines of a long text are on screen. ftxui::yframe lays out every line, and keeps no position: it
// centres the focused one, so the page would shift at each key.
struct Scroll {
    // True where the key is one that moves. `position` is the line that it moves.
    static bool move(const QString& key, int& position, int count, int page);
    // Moves as little as shows the lines from `first` to `last`.
    void reveal(int first, int last, int count, int height);
    Element window(const Elements& lines, int height);

    int top = 0;
};

} // namespace paint

} // namespace hpcdeck::terminal
