#pragma once

#include <QByteArray>
#include <QStringList>

namespace hpcdeck {

// One key, or one paste.
struct Key {
    QString name; // "a", "enter", "ctrl-c", "up", "paste".
    QString text; // What it types, if anything.
};

// Turns what a terminal sends into keys. A sequence may arrive in pieces, so what is incomplete waits.
class KeyReader {
public:
    QList<Key> read(const QByteArray& bytes);
    bool isWaiting() const { return !m_unread.isEmpty() && !m_unread.startsWith(pasteStart); }
    // Nothing more came: a lone escape is the key of that name.
    QList<Key> flush();

private:
    static constexpr auto pasteStart = "\x1b[200~";
    // How many bytes it took; 0 where more are needed.
    qsizetype takeOne(QList<Key>& keys) const;
    qsizetype takeEscape(QList<Key>& keys) const;

    QByteArray m_unread;
};

} // namespace hpcdeck
