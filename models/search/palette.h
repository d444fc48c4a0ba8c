#pragma once

#include "models/fleet/fleet.h"
#include "models/search/match.h"

namespace hpcdeck::search {

// All that fits the text, the best first. A first word that names a cluster, or is "all", says where to look.
QList<Match> find(const QString& text, Scope scope);

// The command palette of both consoles, apart from how it is drawn. It searches off the UI thread, in what
// the watches already have.
class Palette : public QObject {
    Q_OBJECT

public:
    // `current` is the cluster on screen, or the last one that was.
    Palette(fleet::Fleet& fleet, QString current);

    void setText(const QString& text);
    const QList<Match>& matches() const { return m_matches; }
    // Makes the matches those of the latest text, so that a quick Enter never takes those of an earlier one.
    void settle();
    // What to say where nothing matches.
    QString whyNone() const;

Q_SIGNALS:
    void changed();

private:
    Scope scope() const;
    void search();

    fleet::Fleet& m_fleet;
    QString m_current;
    QString m_text;
    std::optional<QString> m_matched; // The text that the matches are for.
    QList<Match> m_matches;
    bool m_isSearching = false;
};

} // namespace hpcdeck::search
