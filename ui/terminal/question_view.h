#pragma once

#include "models/tasks/prompt.h"
#include "ui/terminal/page.h"
#include "ui/terminal/screen/line_editor.h"

namespace hpcdeck::terminal {

// A question from a task or a connection: a plan or a command to accept, a host key to trust, or a code to
// type.
class QuestionView {
public:
    paint::Element draw(const Question& question, QSize size);
    QList<Binding> bindings(const Question& question) const;
    void take(const Key& key, tasks::Prompt& prompt);

private:
    void follow(const Question& question);

    QString m_asked;
    LineEditor m_typed;
    paint::Scroll m_scroll;
    int m_lines = 0;
};

} // namespace hpcdeck::terminal
