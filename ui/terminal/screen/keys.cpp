#include "ui/terminal/screen/keys.h"

#include <QHash>

namespace hpcdeck {
namespace {

constexpr qsizetype longestPaste = 1 << 20;

} // namespace

QList<Key> KeyReader::read(const QByteArray& bytes)
{
    QList<Key> keys;
    m_unread += bytes;
    for (qsizetype taken = 0; !m_unread.isEmpty() && (taken = takeOne(keys)) > 0;) {
        m_unread.remove(0, taken);
    }
    return keys;
}

QList<Key> KeyReader::flush()
{
    return std::exchange(m_unread, {}) == "\x1b" ? QList<Key>{{"esc"}} : QList<Key>();
}

qsizetype KeyReader::takeOne(QList<Key>& keys) const
{
    static const QHash<int, QString> named{{'\r', "enter"}, {'\n', "enter"}, {'\t', "tab"}, {0x7f, "backspace"}, {'\b', "backspace"}};
    const int first = static_cast<unsigned char>(m_unread[0]);
    if (first == 0x1b) {
        return takeEscape(keys);
    }
    if (first < 0x20 || first == 0x7f) {
        keys << Key{named.value(first, QString("ctrl-") + QChar(first + 0x60))};
        return 1;
    }
    const qsizetype size = first < 0xc2 || first > 0xf4 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    for (qsizetype index = 1; index < std::min(size, m_unread.size()); ++index) {
        if ((m_unread[index] & 0xc0) != 0x80) {
            return index;
        }
    }
    if (m_unread.size() < size) {
        return 0;
    }
    const QString text = QString::fromUtf8(m_unread.first(size));
    keys << Key{text == " " ? "space" : text, text};
    return size;
}

qsizetype KeyReader::takeEscape(QList<Key>& keys) const
{
    static const QHash<QByteArray, QString> named{{"A", "up"},   {"B", "down"},    {"C", "right"}, {"D", "left"},  {"H", "home"},
                                                  {"F", "end"},  {"Z", "backtab"}, {"1~", "home"}, {"7~", "home"}, {"3~", "delete"},
                                                  {"4~", "end"}, {"8~", "end"},    {"5~", "pgup"}, {"6~", "pgdn"}};
    if (m_unread.size() == 1) {
        return 0;
    }
    if (m_unread.startsWith(pasteStart)) {
        // What is pasted is text, and never a command. Of too long a paste only the start is kept.
        const qsizetype end = m_unread.indexOf("\x1b[201~");
        if (end >= 0) {
            keys << Key{"paste",
                        QString::fromUtf8(m_unread.sliced(6, end - 6).left(longestPaste)).replace("\r\n", "\n").replace('\r', '\n')};
        }
        return end < 0 ? 0 : end + 6;
    }
    if (m_unread[1] != '[' && m_unread[1] != 'O') {
        keys << (m_unread[1] == '\r' ? Key{"alt-enter"} : Key{"esc"});
        return m_unread[1] == '\r' ? 2 : 1;
    }
    for (qsizetype end = 2; end < m_unread.size(); ++end) {
        if (m_unread[end] >= 0x40 || m_unread[end] < 0x20) {
            const QString name = named.value(m_unread[end] == '~' ? m_unread.sliced(2, end - 1) : m_unread.sliced(end, 1));
            keys << (name.isEmpty() ? QList<Key>() : QList{Key{name}});
            return end + 1;
        }
    }
    return 0;
}

} // namespace hpcdeck
