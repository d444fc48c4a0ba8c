#include "ui/terminal/screen/paint.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"

#include <ftxui/screen/screen.hpp>
#include <ftxui/screen/string.hpp>
#include <ftxui/screen/terminal.hpp>

#include <QtMath>

namespace hpcdeck::terminal {

namespace paint {
namespace {

// As many characters from the start as fit. The text is printable already.
qsizetype lengthWithin(const QString& text, int width)
{
    qsizetype length = 0;
    for (int used = 0; length < text.size();) {
        const qsizetype step = text[length].isHighSurrogate() && length + 1 < text.size() ? 2 : 1;
        const bool isAscii = text[length].unicode() < 0x7f;
        used += isAscii ? 1 : ftxui::string_width(text.sliced(length, step).toStdString());
        if (used > width) {
            break;
        }
        length += step;
    }
    return length;
}

char asciiFor(const QString& glyph)
{
    static const QString fancy = "─━…·–●■▲✕○▸▾›□▣↵•←↓↑→“”";
    static const QByteArray plain = "-=~--*#!xo>v>o+$*<v^>\"\"";
    if (glyph.isEmpty()) {
        return ' ';
    }
    if (const qsizetype known = fancy.indexOf(glyph[0]); known >= 0) {
        return plain[known];
    }
    const QChar base = glyph.normalized(QString::NormalizationForm_D).at(0);
    return base.unicode() < 0x7f ? base.toLatin1() : '?';
}

// With a blank on each side; nothing for no text.
QString captionOf(const QString& text, int width)
{
    return text.isEmpty() ? QString() : ' ' + fitted(text, std::min(widthOf(text), width)) + ' ';
}

} // namespace

bool hasUnicode()
{
    static const bool unicode = [] {
        for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
            if (!qEnvironmentVariableIsEmpty(name)) {
                return qEnvironmentVariable(name).remove('-').contains("utf8", Qt::CaseInsensitive);
            }
        }
        return false;
    }();
    return unicode;
}

// FTXUI writes UTF-8 whatever the locale.
void makeAscii(ftxui::Screen& screen)
{
    for (int y = 0; y < screen.dimy(); ++y) {
        for (int x = 0; x < screen.dimx(); ++x) {
            std::string& character = screen.at(x, y);
            if (character.size() != 1) {
                character = asciiFor(QString::fromStdString(character));
            }
        }
    }
}

int widthOf(const QString& text)
{
    return ftxui::string_width(printable(text.left(1000)).toStdString());
}

// FTXUI clips a text without a sign, so a name that is cut would read as another name.
QString fitted(const QString& text, int width)
{
    QString shown = printable(text.left(4 * static_cast<qsizetype>(std::max(width, 0)) + 1));
    if (lengthWithin(shown, width) < shown.size()) {
        shown = width > 0 ? shown.left(lengthWithin(shown, width - 1)) + u'…' : QString();
    }
    return shown + QString(std::max(width - ftxui::string_width(shown.toStdString()), 0), ' ');
}

Element toned(Element element, tables::Tone tone)
{
    static const bool coloured = [] {
        ftxui::Terminal::SetColorSupport(ftxui::Terminal::Palette16);
        return qEnvironmentVariableIsEmpty("NO_COLOR");
    }();
    if (tone == tables::Tone::Muted) {
        return ftxui::dim(std::move(element));
    }
    if (tone == tables::Tone::Plain || !coloured) {
        return element;
    }
    // The terminal's own few colours suit its own background, light or dark.
    const std::array colours{ftxui::Color::Green, ftxui::Color::Cyan, ftxui::Color::Yellow,
                             ftxui::Color::Red};
    const size_t index = static_cast<size_t>(tone) - static_cast<size_t>(tables::Tone::Good);
    return ftxui::color(colours.at(index), std::move(element));
}

Element words(const QString& text, tables::Tone tone)
{
    return toned(ftxui::text(printable(text).toStdString()), tone);
}

Element strong(const QString& text, tables::Tone tone)
{
    return ftxui::bold(words(text, tone));
}

QString markOf(tables::Tone tone)
{
    return QStringLiteral(" ○●■▲✕")[static_cast<int>(tone)];
}

Element marked(const tables::Cell& cell)
{
    return words(markOf(cell.tone) + ' ' + cell.text, cell.tone);
}

// ftxui::gauge is drawn in eighths of a block and has no track, so an empty one cannot be seen.
Element bar(double share, int width, tables::Tone tone)
{
    const int full = qRound(std::clamp(share, 0.0, 1.0) * width);
    return ftxui::hbox(
        {words(QString(full, u'━'), tone), words(QString(width - full, u'─'), tables::Tone::Muted)});
}

Element rule(const QString& title, const QString& note, int width)
{
    const QString right = captionOf(note, width / 2);
    const QString left = captionOf(title, width - widthOf(right) - 5);
    const auto line = [] { return ftxui::dim(ftxui::separatorCharacter("─")); };
    return ftxui::hbox({line(), strong(left), ftxui::xflex(line()), words(right), line()}) |
           ftxui::size(ftxui::WIDTH, ftxui::EQUAL, width);
}

// ftxui::paragraph clips a word that is longer than the line, such as a path or a host key. It also knows its
// height only once it is laid out, and scrolling by lines needs that before.
Elements wrapped(const QString& text, int width, tables::Tone tone, int indent)
{
    if (text.isEmpty()) {
        return {};
    }
    const QString margin(indent, ' ');
    Elements lines;
    for (QString rest : printableLines(text).split('\n')) {
        do {
            const qsizetype fitting = std::max<qsizetype>(lengthWithin(rest, width - indent), 1);
            const qsizetype blank = fitting < rest.size() ? rest.lastIndexOf(' ', fitting) : -1;
            const qsizetype end = blank > 0 ? blank : fitting;
            lines.push_back(words(margin + rest.left(end), tone));
            rest = rest.mid(blank > 0 ? end + 1 : end);
        } while (!rest.isEmpty());
    }
    return lines;
}

Elements linesOf(const QList<details::DetailSection>& sections, int width)
{
    Elements lines;
    for (const details::DetailSection& section : sections) {
        int labels = 0;
        for (const auto& field : section.fields) {
            if (!field.first.isEmpty()) {
                labels = std::max(labels, std::min(widthOf(field.first) + 2, width / 3));
            }
        }
        lines.push_back(strong(' ' + section.title));
        for (const auto& [label, value] : section.fields) {
            QString shown = label;
            for (const Element& line : wrapped(value.isEmpty() ? " " : value, width - labels - 4)) {
                lines.push_back(
                    ftxui::hbox({words("   " + fitted(shown, labels), tables::Tone::Muted), line}));
                shown.clear();
            }
        }
        lines.push_back(words({}));
    }
    return lines;
}

Elements linesOf(const Finding& finding, int width)
{
    const tables::Tone tone = tables::toneOf(finding);
    Elements lines = wrapped(
        ' ' + markOf(tone) + ' ' + finding.subject.left(200) + ": " + prose(finding.message), width, tone);
    return lines << wrapped(finding.evidence, width, tables::Tone::Muted, 3)
                 << wrapped(prose(finding.advice), width, tables::Tone::Plain, 3)
                 << wrapped(finding.acknowledged, width, tables::Tone::Muted, 3);
}

Elements linesOf(const details::Timeline& timeline, int width)
{
    const int labels = std::min(width / 4, 26);
    const int cells = width - labels - 2;
    if (timeline.lanes.isEmpty() || cells < 24) {
        return {};
    }
    Elements lines;
    for (const details::Timeline::Lane& lane : timeline.lanes) {
        const int from = std::min(static_cast<int>(timeline.placeOf(lane.start) * cells), cells - 1);
        const int to = std::max(static_cast<int>(timeline.placeOf(lane.end) * cells), from + 1);
        lines.push_back(ftxui::hbox({words(' ' + fitted(lane.label, labels)),
                                     words(QString(from, '.'), tables::Tone::Muted),
                                     words(QString(to - from, hasUnicode() ? u'█' : u'#'), lane.tone),
                                     words(QString(cells - to, '.'), tables::Tone::Muted)}));
    }
    const QString last = timeline.labelAt(1);
    lines.push_back(
        words(QString(labels + 1, ' ') + fitted(timeline.labelAt(0), cells - widthOf(last)) + last,
              tables::Tone::Muted));
    return lines << Elements{words({})};
}

// Each is one line high. Where the bars are more than the cells, a cell shows the highest of its own.
Elements linesOf(const QList<details::Bars>& charts, int width)
{
    constexpr int labels = 13;
    constexpr int summaries = 28;
    const QString heights = hasUnicode() ? ".▁▂▃▄▅▆▇█" : "._,-=+*%#";
    const qsizetype count = charts.isEmpty() ? 0 : charts.first().bars.size();
    const int room = width - labels - summaries - 2;
    if (count == 0 || room < 24) {
        return {};
    }
    const int cells = count > room ? room : static_cast<int>(room / count * count);

    Elements lines;
    for (const details::Bars& chart : charts) {
        const double top = chart.top();
        QString bars;
        for (qsizetype cell = 0; cell < cells; ++cell) {
            double value = 0;
            for (qsizetype bar = cell * count / cells; bar <= ((cell + 1) * count - 1) / cells; ++bar) {
                value = std::max(value, chart.bars[bar].value);
            }
            bars += heights[value > 0 ? qCeil(value / top * 8) : 0];
        }
        lines.push_back(
            ftxui::hbox({words(' ' + fitted(chart.title, labels - 1)), words(bars, tables::Tone::Busy),
                         words(' ' + fitted(chart.summary, summaries))}));
    }
    const QString last = charts.first().bars.last().label;
    const QString axis = fitted(charts.first().bars.first().label, cells - widthOf(last)) + last;
    return lines << Elements{words(QString(labels, ' ') + axis, tables::Tone::Muted), words({})};
}

Elements& operator<<(Elements& lines, const Elements& more)
{
    lines.insert(lines.end(), more.begin(), more.end());
    return lines;
}

bool Scroll::move(const QString& key, int& position, int count, int page)
{
    const QHash<QString, int> steps{{"up", -1},       {"k", -1},         {"down", 1},    {"j", 1},
                                    {"pgup", -page},  {"ctrl-b", -page}, {"pgdn", page}, {"ctrl-f", page},
                                    {"home", -count}, {"g", -count},     {"end", count}, {"G", count}};
    position = std::clamp(position + steps.value(key), 0, std::max(count - 1, 0));
    return steps.contains(key);
}

void Scroll::reveal(int first, int last, int count, int height)
{
    top = std::max(top, last - height + 1);
    top = std::min(top, first);
    top = std::clamp(top, 0, std::max(count - height, 0));
}

Element Scroll::window(const Elements& lines, int height)
{
    const int count = static_cast<int>(lines.size());
    const int room = std::max(height, 0);
    top = std::clamp(top, 0, std::max(count - room, 0));
    const Elements inSight(lines.begin() + top, lines.begin() + std::min(top + room, count));
    return ftxui::vbox(inSight) | ftxui::size(ftxui::HEIGHT, ftxui::EQUAL, room);
}

} // namespace paint

} // namespace hpcdeck::terminal
