#include "services/core/progress.h"

#include <QDeadlineTimer>
#include <QThread>

namespace hpcdeck {

QString Change::verb() const
{
    switch (action) {
    case Action::Add: return "add";
    case Action::Change: return "change";
    case Action::Replace: return "replace";
    case Action::Destroy: return "destroy";
    }
    return {};
}

void Progress::throwIfCancelled() const
{
    if (cancelled()) {
        throw Error::cancelled();
    }
}

void Progress::require(const Question& question)
{
    choose(question);
}

QString Progress::choose(const Question& question)
{
    const Answer answer = ask(question);
    if (!answer.accepted) {
        throw Error::cancelled();
    }
    return answer.choice;
}

void Progress::pause(std::chrono::milliseconds time) const
{
    const QDeadlineTimer end(time);
    do {
        throwIfCancelled();
        QThread::msleep(static_cast<unsigned long>(std::min<qint64>(end.remainingTime(), 20)));
    } while (!end.hasExpired());
}

FormValues Progress::fillIn(Question question)
{
    for (Form& form = question.form;;) {
        const Answer answer = ask(question);
        if (!answer.accepted) {
            throw Error::cancelled();
        }
        form.setValues(answer.values);
        try {
            form.check(form.values());
            return form.values();
        } catch (const Error& error) {
            form.showProblem(error);
        }
    }
}

} // namespace hpcdeck
