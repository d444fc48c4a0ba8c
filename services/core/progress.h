#pragma once

#include "services/core/error.h"
#include "services/core/form.h"
#include "services/core/secret.h"

#include <QStringList>

#include <chrono>

namespace hpcdeck {

// One resource that a plan adds, changes, replaces or destroys.
struct Change {
    enum class Action { Add, Change, Replace, Destroy };

    QString address;
    Action action = Action::Add;
    QString title; // In the operator's words, such as "Compute node simpl-compute-1".

    QString verb() const;
};

struct ResourceEvent {
    enum class State { Started, Done, Failed };

    QString address;
    State state = State::Started;
    int seconds = 0;
};

// A way to go on, beside or in place of plain agreement.
struct Choice {
    QString key; // One letter, but neither y nor n.
    QString title;
    bool isGrave = false; // It ends jobs, or loses data.
};

struct Question {
    enum class Kind {
        Review,  // A plan or an exact command, to accept or decline.
        Consent, // A loss or a risk, which agreeing to the review does not cover.
        HostKey, // An unknown host key, to trust or not.
        Secret,  // A password, passphrase or code.
        Choice,  // One of its choices, or none.
        Form,    // Values for its form.
    };

    Kind kind = Kind::Review;
    QString title;
    QString detail;
    QString command;
    QList<Change> changes;
    QStringList warnings;
    QString consent; // Names a Consent, as the flag that gives it beforehand does.
    QString word;    // What must be typed to agree, where a click is too little.
    QString verb;    // What the button that agrees says, where that is not the title's first word.
    QList<Choice> choices;
    bool isGrave = false; // Agreeing to this review ends jobs.
    Form form;

    bool isTyped() const { return kind == Kind::Secret || !word.isEmpty(); }
};

struct Answer {
    bool accepted = false;
    Secret secret;  // What was typed.
    QString choice; // Its key. With --yes there is none.
    FormValues values;
};

// The line between a blocking service call and whoever waits for it: events out, cancellation and answers in.
// As it stands it hears nothing, never cancels, and declines every question.
class Progress {
public:
    virtual ~Progress() = default;

    virtual void step(const QString& /*text*/) {}
    virtual void warn(const QString& /*text*/) {}
    // One or more whole lines of what the work has to show, as they come.
    virtual void output(const QString& /*lines*/) {}
    virtual void applying(const QList<Change>& /*changes*/) {}
    virtual void resource(const ResourceEvent& /*event*/) {}
    virtual bool cancelled() const { return false; }
    virtual Answer ask(const Question& /*question*/) { return {}; }

    void throwIfCancelled() const;
    // Asks, and throws unless the answer is yes.
    void require(const Question& question);
    // The same, and returns the key of the choice, if any.
    QString choose(const Question& question);
    // Asks for the form's values until its check takes them, and throws where the operator gives up.
    FormValues fillIn(Question question);
    // Sleeps, and throws as soon as the work is cancelled.
    void pause(std::chrono::milliseconds time) const;
};

// For work that nobody follows, whose warnings are shown afterwards.
struct Warnings : Progress {
    void warn(const QString& text) override { texts << text; }

    QStringList texts;
};

} // namespace hpcdeck
