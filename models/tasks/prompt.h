#pragma once

#include "models/tasks/open_form.h"
#include "services/core/progress.h"

#include <QObject>

#include <future>

namespace hpcdeck::tasks {

// A question from a working thread, held until the operator answers it on the UI thread.
class Prompt : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    // For the working thread. It blocks, and declines once `progress` is cancelled.
    Answer ask(const Question& question, const Progress& progress);

    // For the UI thread, which it does not block.
    void open(const Question& question, std::function<void(Answer)> done);

    // Null unless the question is a form.
    OpenForm* form() const { return m_form; }
    const std::optional<Question>& question() const { return m_question; }
    void answer(Answer answer);
    // Declines the open question and every later one, as nobody is left to answer.
    void leaveUnattended();

Q_SIGNALS:
    void changed();

private:
    bool m_unattended = false;
    std::optional<Question> m_question;
    OpenForm* m_form = nullptr;
    std::function<void(Answer)> m_done;
};

} // namespace hpcdeck::tasks
