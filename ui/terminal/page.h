#pragma once

#include "services/slurm/query.h"
#include "ui/terminal/screen/keys.h"
#include "ui/terminal/screen/paint.h"

#include <QObject>
#include <QSize>

namespace hpcdeck::terminal {

class Deck;

// A key that a page answers, as it is shown at the foot of the screen.
struct Binding {
    QString key;
    QString label;
    std::function<void()> run;
    bool shown = true; // Else it is only in the help.
};

// One screen of the console. Pages lie on a stack: Enter puts one on, and Esc takes it off.
class Page : public QObject {
public:
    // `subject` is the cluster that it is about, or another subject of tasks.
    Page(Deck& deck, QString subject) : m_deck(deck), m_subject(std::move(subject)) {}

    const QString& subject() const { return m_subject; }
    // It is one of the places that have a name, which is its object name.
    bool isView() const { return !objectName().isEmpty(); }
    // Shows the rows that the link is about, and starts its action.
    virtual void reveal(const tables::Link& /*link*/) {}
    virtual QString title() const = 0;
    // Beside the title, such as a count.
    virtual QString note() const { return {}; }
    virtual paint::Element draw(QSize size) = 0;
    virtual QList<Binding> bindings() { return {}; }
    // The keys that no binding has. True where it took the key.
    virtual bool take(const Key& /*key*/) { return false; }
    // While it asks a question it gets every key, and none jumps away.
    virtual bool isAsking() const { return false; }
    // What must be asked of Slurm while it is on top.
    virtual slurm::Queries queries() const { return {}; }
    // It is on top, and the fleet has changed.
    virtual void refresh() {}

protected:
    Deck& deck() const { return m_deck; }

private:
    Deck& m_deck;
    QString m_subject;
};

} // namespace hpcdeck::terminal
