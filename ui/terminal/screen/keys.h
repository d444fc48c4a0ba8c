#pragma once

#include <QByteArray>
#include <QPoint>
#include <QStringList>

#include <optional>

namespace hpcdeck::terminal {

// One key, one paste or one click. The wheel comes as "up" and "down".
struct Key {
    QString name; // "a", "enter", "ctrl-c", "up", "paste", "click", "right-click".
    QString text; // What it types, if anything.
    QPoint at;    // Of a click, in cells from 0.

    bool isClick() const { return name == "click" || name == "right-click"; }
};

// Turns what a terminal sends into keys. A sequence may arrive in pieces, so what is incomplete waits.
//
// FTXUI's parser is not among its public headers. It runs only inside ScreenInteractive, which brings its own
// threads and signal handlers, and it has no event for a paste, whose letters would act as keys.
class KeyReader {
public:
    // A longer one comes as the key "long-paste", with no text.
    static constexpr qsizetype longestPaste = 128 << 10;

    QList<Key> read(const QByteArray& bytes);
    bool isWaiting() const { return !m_unread.isEmpty() && !m_paste; }
    // Nothing more came: a lone escape is the key of that name.
    QList<Key> flush();
    qsizetype bytesHeld() const { return m_unread.size() + m_paste.value_or(QByteArray()).size(); }

private:
    // Each returns how many bytes it took from the start; 0 where more are needed.
    qsizetype takeOne(QByteArrayView bytes, QList<Key>& keys);
    qsizetype takeEscape(QByteArrayView bytes, QList<Key>& keys);

    QByteArray m_unread;
    std::optional<QByteArray> m_paste; // What has come of one that has not ended.
};

} // namespace hpcdeck::terminal
