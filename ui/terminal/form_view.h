#pragma once

#include "models/tasks/prompt.h"
#include "ui/terminal/page.h"
#include "ui/terminal/screen/line_editor.h"
#include <QPointer>

namespace hpcdeck::terminal {

// A task's form: all its fields, of which the current one takes the keys, and below them what it would do.
class FormView {
public:
    explicit FormView(Deck& deck) : m_deck(deck) {}

    paint::Element draw(tasks::Prompt& prompt, QSize size);
    QList<Binding> bindings(const Question& question) const;
    // Enter and Esc do nothing unless it `isReady` for an answer.
    void take(const Key& key, tasks::Prompt& prompt, bool isReady);

private:
    void follow(tasks::OpenForm& form);
    paint::Element drawValue(qsizetype index, int width) const;
    void edit(const Key& key);
    void complete();

    Deck& m_deck;
    QPointer<tasks::OpenForm> m_form;
    QList<LineEditor> m_editors;
    qsizetype m_current = 0;
    paint::Scroll m_scroll;
    QObject m_lifetime; // Of what it starts in the background.
};

} // namespace hpcdeck::terminal
