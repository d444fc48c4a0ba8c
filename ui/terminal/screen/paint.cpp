#include "ui/terminal/screen/paint.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"

#include <ftxui/screen/screen.hpp>
#include <ftxui/screen/string.hpp>
#include <ftxui/screen/terminal.hpp>

namespace hpcdeck {

namespace paint {
namespace {

// As many characters from the start as fit. The text is printable already.
qsizetype lengthWithin(const QString& text, int width)
{
    qsizetype length = 0;
    for (int used = 0; length < text.size();) {
        const qsizetype step = text[length].isHighSurrogate() && length + 1 < text.size() ? 2 : 1;
        used += text[length].unicode() < 0x7f ? 1 : ftxui::string_width(text.sliced(length, step).toStdString());
        if (used > width) {
            break;
        }
        length += step;
    }
    return length;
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

void makeAscii(ftxui::Screen& screen)
{
    static const QString fancy = "─━…·–●■▲✕○▸▾›□▣↵•←↓↑→";
    static const QString plain = "-=~--*#!xo>v>o+$*<v^>";
    for (int y = 0; y < screen.dimy(); ++y) {
        for (int x = 0; x < screen.dimx(); ++x) {
            std::string& character = screen.PixelAt(x, y).character;
            if (character.size() != 1) {
                const QString text = QString::fromStdString(character);
                const qsizetype known = text.isEmpty() ? -1 : fancy.indexOf(text[0]);
                const QChar base = text.isEmpty() ? ' ' : known >= 0 ? plain[known] : text.normalized(QString::NormalizationForm_D).at(0);
                character = base.unicode() < 0x7f ? base.toLatin1() : '?';
            }
        }
    }
}

int widthOf(const QString& text)
{
    return ftxui::string_width(printable(text.left(1000)).toStdString());
}

QString fitted(const QString& text, int width)
{
    QString shown = printable(text.left(4 * static_cast<qsizetype>(std::max(width, 0)) + 1));
    if (lengthWithin(shown, width) < shown.size()) {
        shown = width > 0 ? shown.left(lengthWithin(shown, width - 1)) + u'…' : QString();
    }
    return shown + QString(std::max(width - ftxui::string_width(shown.toStdString()), 0), ' ');
}

Element toned(Element element, Tone tone)
{
    static const bool coloured = [] {
        ftxui::Terminal::SetColorSupport(ftxui::Terminal::Palette16);
        return qEnvironmentVariableIsEmpty("NO_COLOR");
    }();
    using Colour = ftxui::Color;
    // The terminal's own few colours suit its own background, light or dark.
    const std::array colours{Colour::Green, Colour::Cyan, Colour::Yellow, Colour::Red};
    if (tone == Tone::Muted) {
        return ftxui::dim(std::move(element));
    }
    return tone == Tone::Plain || !coloured ? element : ftxui::color(colours.at(static_cast<size_t>(tone) - 2), std::move(element));
}

Element words(const QString& text, Tone tone)
{
    return toned(ftxui::text(printable(text).toStdString()), tone);
}

Element strong(const QString& text, Tone tone)
{
    return ftxui::bold(words(text, tone));
}

QString markOf(Tone tone)
{
    return QStringLiteral(" ○●■▲✕")[static_cast<int>(tone)];
}

Element marked(const Cell& cell)
{
    return words(markOf(cell.tone) + ' ' + cell.text, cell.tone);
}

Element bar(double share, int width, Tone tone)
{
    const int full = qRound(std::clamp(share, 0.0, 1.0) * width);
    return ftxui::hbox({words(QString(full, u'━'), tone), words(QString(width - full, u'─'), Tone::Muted)});
}

Element rule(const QString& title, const QString& note, int width)
{
    const QString right = note.isEmpty() ? QString() : ' ' + fitted(note, std::min(widthOf(note), width / 2)) + ' ';
    const QString left = title.isEmpty() ? QString() : ' ' + fitted(title, std::min(widthOf(title), width - widthOf(right) - 5)) + ' ';
    const auto line = [](int length) { return words(QString(std::max(length, 0), u'─'), Tone::Muted); };
    return ftxui::hbox({line(1), strong(left), line(width - widthOf(left) - widthOf(right) - 2), words(right), line(1)});
}

Elements wrapped(const QString& text, int width, Tone tone, int indent)
{
    Elements lines;
    for (QString rest : text.isEmpty() ? QStringList() : printableLines(text).split('\n')) {
        do {
            qsizetype length = std::max<qsizetype>(lengthWithin(rest, width - indent), 1);
            const qsizetype blank = length < rest.size() ? rest.lastIndexOf(' ', length) : -1;
            length = blank > 0 ? blank + 1 : length;
            lines.push_back(words(QString(indent, ' ') + rest.left(blank > 0 ? blank : length), tone));
            rest = rest.mid(length);
        } while (!rest.isEmpty());
    }
    return lines;
}

Elements linesOf(const QList<DetailSection>& sections, int width)
{
    Elements lines;
    for (const DetailSection& section : sections) {
        int labels = 0;
        for (const auto& field : section.fields) {
            labels = std::max(labels, field.first.isEmpty() ? 0 : std::min(widthOf(field.first) + 2, width / 3));
        }
        lines.push_back(strong(' ' + section.title));
        for (const auto& [label, value] : section.fields) {
            QString shown = label;
            for (const Element& line : wrapped(value.isEmpty() ? " " : value, width - labels - 4)) {
                lines.push_back(ftxui::hbox({words("   " + fitted(std::exchange(shown, {}), labels), Tone::Muted), line}));
            }
        }
        lines.push_back(words({}));
    }
    return lines;
}

Elements linesOf(const Finding& finding, int width)
{
    const Tone tone = toneOf(finding.severity);
    Elements lines = wrapped(' ' + markOf(tone) + ' ' + finding.subject.left(200) + ": " + finding.message, width, tone);
    return lines << wrapped(finding.evidence, width, Tone::Muted, 3) << wrapped(finding.advice, width, Tone::Plain, 3);
}

Elements& operator<<(Elements& lines, const Elements& more)
{
    lines.insert(lines.end(), more.begin(), more.end());
    return lines;
}

bool Scroll::move(const QString& key, int& position, int count, int page)
{
    const QHash<QString, int> steps{{"up", -1},     {"k", -1},        {"down", 1},      {"j", 1},      {"pgup", -page}, {"ctrl-b", -page},
                                    {"pgdn", page}, {"ctrl-f", page}, {"home", -count}, {"g", -count}, {"end", count},  {"G", count}};
    position = std::clamp(position + steps.value(key), 0, std::max(count - 1, 0));
    return steps.contains(key);
}

void Scroll::reveal(int first, int last, int count, int height)
{
    top = std::clamp(std::min(std::max(top, last - height + 1), first), 0, std::max(count - height, 0));
}

Element Scroll::window(const Elements& lines, int height)
{
    const int count = static_cast<int>(lines.size());
    top = std::clamp(top, 0, std::max(count - height, 0));
    return ftxui::vbox(Elements(lines.begin() + top, lines.begin() + std::min(top + std::max(height, 0), count))) |
           ftxui::size(ftxui::HEIGHT, ftxui::EQUAL, std::max(height, 0));
}

} // namespace paint

} // namespace hpcdeck
