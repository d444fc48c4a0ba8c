#include "ui/terminal/screen/keys.h"

#include <QHash>
#include <QStringDecoder>

namespace hpcdeck::terminal {
namespace {

constexpr QByteArrayView pasteStart = "\x1b[200~";
constexpr QByteArrayView pasteEnd = "\x1b[201~";
constexpr qsizetype longestSequence = 64;

qsizetype takeCharacter(QByteArrayView bytes, QList<Key>& keys)
{
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom);
    for (qsizetype size = 1; size <= bytes.size(); ++size) {
        const QString text = decoder(bytes.sliced(size - 1, 1));
        if (decoder.hasError()) {
            return 1;
        }
        if (!text.isEmpty()) {
            keys << Key{text == " " ? "space" : text, text};
            return size;
        }
    }
    return 0;
}

// What is pasted is text, and never a command.
qsizetype takePasted(QByteArrayView bytes, QByteArray& paste)
{
    const qsizetype end = bytes.indexOf(pasteEnd);
    // The last bytes may be the start of the closing mark.
    const qsizetype size = end >= 0 ? end : std::max<qsizetype>(bytes.size() - pasteEnd.size() + 1, 0);
    paste += bytes.first(std::min(size, KeyReader::longestPaste + 1 - paste.size()));
    return size;
}

// xterm's SGR report of a press, "BUTTON;COLUMN;LINE". The button's bits 2 to 4 are modifiers.
void takePress(QByteArrayView report, QList<Key>& keys)
{
    static const QHash<int, QString> named{{0, "click"}, {2, "right-click"}, {64, "up"}, {65, "down"}};
    const QByteArrayList numbers = report.toByteArray().split(';');
    const QString name = named.value(numbers.first().toInt() & ~0b11100);
    if (numbers.size() == 3 && !name.isEmpty()) {
        keys << Key{name, {}, {numbers[1].toUShort() - 1, numbers[2].toUShort() - 1}};
    }
}

} // namespace

QList<Key> KeyReader::read(const QByteArray& bytes)
{
    const QByteArray all = m_unread + bytes;
    QByteArrayView rest = all;
    QList<Key> keys;
    while (!rest.isEmpty()) {
        const qsizetype taken = takeOne(rest, keys);
        if (taken == 0) {
            break;
        }
        rest = rest.sliced(taken);
    }
    m_unread = rest.toByteArray();
    return keys;
}

QList<Key> KeyReader::flush()
{
    if (isWaiting() && std::exchange(m_unread, {}) == "\x1b") {
        return {Key{"esc"}};
    }
    return {};
}

qsizetype KeyReader::takeOne(QByteArrayView bytes, QList<Key>& keys)
{
    static const QHash<int, QString> named{
        {'\r', "enter"}, {'\n', "enter"}, {'\t', "tab"}, {0x7f, "backspace"}, {'\b', "backspace"}};
    if (m_paste) {
        if (!bytes.startsWith(pasteEnd)) {
            return takePasted(bytes, *m_paste);
        }
        const QString text = QString::fromUtf8(*m_paste).replace("\r\n", "\n").replace('\r', '\n');
        keys << (m_paste->size() > longestPaste ? Key{"long-paste"} : Key{"paste", text});
        m_paste.reset();
        return pasteEnd.size();
    }
    const int first = static_cast<unsigned char>(bytes[0]);
    if (first == 0x1b) {
        return takeEscape(bytes, keys);
    }
    if (first < 0x20 || first == 0x7f) {
        keys << Key{named.value(first, QString("ctrl-") + QChar(first + 0x60))};
        return 1;
    }
    return takeCharacter(bytes, keys);
}

qsizetype KeyReader::takeEscape(QByteArrayView bytes, QList<Key>& keys)
{
    static const QHash<QByteArray, QString> named{
        {"A", "up"},   {"B", "down"},    {"C", "right"}, {"D", "left"},  {"H", "home"},
        {"F", "end"},  {"Z", "backtab"}, {"1~", "home"}, {"7~", "home"}, {"3~", "delete"},
        {"4~", "end"}, {"8~", "end"},    {"5~", "pgup"}, {"6~", "pgdn"}};
    if (bytes.size() == 1) {
        return 0;
    }
    if (bytes.startsWith(pasteStart)) {
        m_paste.emplace();
        return pasteStart.size();
    }
    if (bytes[1] == '\r') {
        keys << Key{"alt-enter"};
        return 2;
    }
    if (bytes[1] != '[' && bytes[1] != 'O') {
        keys << Key{"esc"};
        return 1;
    }
    for (qsizetype end = 2; end < bytes.size(); ++end) {
        const bool isParameter = bytes[end] >= 0x20 && bytes[end] < 0x40;
        if (isParameter && end < longestSequence) {
            continue;
        }
        if (bytes[2] == '<' && bytes[end] == 'M') {
            takePress(bytes.sliced(3, end - 3), keys);
        }
        // Before a letter the parameters tell only of modifiers.
        const QByteArrayView code = bytes[end] == '~' ? bytes.sliced(2, end - 1) : bytes.sliced(end, 1);
        if (const QString name = named.value(code.toByteArray()); !name.isEmpty()) {
            keys << Key{name};
        }
        return end + 1;
    }
    return 0;
}

} // namespace hpcdeck::terminal
