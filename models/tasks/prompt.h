#pragma once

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

    const std::optional<Question>& question() const { return m_question; }
    void answer(Answer answer);
    // Declines the open question and every later one, as nobody is left to answer.
    void leaveUnattended();

Q_SIGNALS:
    void changed();

private:
    bool m_unattended = false;
    std::optional<Question> m_question;
    std::shared_ptr<std::promise<Answer>> m_waiting;
};

} // namespace hpcdeck::tasks
