#pragma once

#include "models/tasks/prompt.h"
#include "ui/terminal/page.h"
#include "ui/terminal/screen/line_editor.h"

#include <QTimer>

namespace hpcdeck::terminal {

// A question from a task or a connection: a plan or a command to accept, a host key to trust, or a code to
// type. It takes no answer before it has been drawn. One that follows another question takes none until the
// keyboard has been quiet for a moment, so that a key that is pressed twice, or held, answers only once.
class QuestionView {
public:
    explicit QuestionView(Deck& deck);

    paint::Element draw(const Question& question, QSize size);
    QList<Binding> bindings(const Question& question) const;
    void take(const Key& key, tasks::Prompt& prompt);

private:
    void follow(const Question& question);
    bool isReady(const Question& question) const;

    Deck& m_deck;
    QString m_asked;
    bool m_isDrawn = false;
    QTimer m_settling;
    LineEditor m_typed;
    paint::Scroll m_scroll;
    int m_lines = 0;
};

} // namespace hpcdeck::terminal
