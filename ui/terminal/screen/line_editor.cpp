#include "ui/terminal/screen/line_editor.h"

#include <QTextBoundaryFinder>

namespace hpcdeck::terminal {

bool LineEditor::take(const Key& key, bool severalLines)
{
    QTextBoundaryFinder characters(QTextBoundaryFinder::Grapheme, m_text);
    characters.setPosition(m_cursor);
    const qsizetype before = std::max<qsizetype>(characters.toPreviousBoundary(), 0);
    characters.setPosition(m_cursor);
    const qsizetype after = std::max(characters.toNextBoundary(), m_cursor);
    const qsizetype word = m_cursor < 2 ? 0 : m_text.lastIndexOf(' ', m_cursor - 2) + 1;

    const QHash<QString, qsizetype> moves{
        {"left", before}, {"right", after},       {"home", 0},
        {"ctrl-a", 0},    {"end", m_text.size()}, {"ctrl-e", m_text.size()}};
    const QHash<QString, qsizetype> cuts{
        {"backspace", before}, {"delete", after}, {"ctrl-u", 0}, {"ctrl-w", word}, {"ctrl-k", m_text.size()}};
    const qsizetype size = m_text.size();
    if (cuts.contains(key.name)) {
        const auto [from, to] = std::minmax({cuts[key.name], m_cursor});
        m_text.remove(from, to - from);
        m_cursor = from;
    }
    QString typed = key.name == "alt-enter" ? "\n" : key.text;
    if (!severalLines) {
        typed.remove('\n');
    }
    m_text.insert(m_cursor, typed);
    m_cursor = moves.value(key.name, m_cursor + typed.size());
    return m_text.size() != size;
}

QString LineEditor::release()
{
    m_cursor = 0;
    return std::exchange(m_text, {});
}

paint::Element LineEditor::draw(int width) const
{
    const QString shown = m_masked ? QString(m_text.size(), u'•') : QString(m_text).replace('\n', u'↵');
    qsizetype start = std::max<qsizetype>(m_cursor - width, 0);
    while (start < m_cursor && paint::widthOf(shown.sliced(start, m_cursor - start)) > width - 2) {
        ++start;
    }
    const QString left = shown.sliced(start, m_cursor - start);
    const QString under =
        m_cursor < shown.size() ? shown.mid(m_cursor, shown[m_cursor].isHighSurrogate() ? 2 : 1) : " ";
    return ftxui::hbox({paint::words(left), ftxui::inverted(paint::words(under)),
                        paint::words(paint::fitted(shown.mid(m_cursor + under.size()),
                                                   width - paint::widthOf(left + under)))});
}

} // namespace hpcdeck::terminal
