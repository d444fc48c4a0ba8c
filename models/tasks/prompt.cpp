#include "models/tasks/prompt.h"

namespace hpcdeck::tasks {

Answer Prompt::ask(const Question& question, const Progress& progress)
{
    const auto promise = std::make_shared<std::promise<Answer>>();
    std::future<Answer> answered = promise->get_future();
    QMetaObject::invokeMethod(this, [this, question, promise] {
        if (m_unattended) {
            promise->set_value({});
            return;
        }
        m_question = question;
        m_waiting = promise;
        Q_EMIT changed();
    });
    while (answered.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        if (progress.cancelled()) {
            QMetaObject::invokeMethod(this, [this] { answer({}); });
            return {};
        }
    }
    return answered.get();
}

void Prompt::leaveUnattended()
{
    m_unattended = true;
    answer({});
}

void Prompt::answer(Answer answer)
{
    if (m_waiting) {
        m_question.reset();
        std::exchange(m_waiting, nullptr)->set_value(std::move(answer));
        Q_EMIT changed();
    }
}

} // namespace hpcdeck::tasks
