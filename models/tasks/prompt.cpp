#include "models/tasks/prompt.h"

namespace hpcdeck::tasks {

Answer Prompt::ask(const Question& question, const Progress& progress)
{
    const auto promise = std::make_shared<std::promise<Answer>>();
    std::future<Answer> answered = promise->get_future();
    QMetaObject::invokeMethod(this, [this, question, promise] {
        open(question, [promise](Answer given) { promise->set_value(std::move(given)); });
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

void Prompt::open(const Question& question, std::function<void(Answer)> done)
{
    if (m_unattended) {
        done({});
        return;
    }
    m_question = question;
    m_form = question.kind == Question::Kind::Form ? new OpenForm(question.form, this) : nullptr;
    m_done = std::move(done);
    Q_EMIT changed();
}

void Prompt::answer(Answer answer)
{
    if (!m_done) {
        return;
    }
    m_question.reset();
    if (m_form != nullptr) {
        std::exchange(m_form, nullptr)->deleteLater();
    }
    std::exchange(m_done, {})(std::move(answer));
    Q_EMIT changed();
}

} // namespace hpcdeck::tasks
