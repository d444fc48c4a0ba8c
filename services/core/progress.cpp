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

QString Progress::askForText(const QString& title, const QString& detail, const QString& example)
{
    const Answer answer = ask({.kind = Question::Kind::Text,
                               .title = title,
                               .detail = detail,
                               .verb = "Continue",
                               .example = example});
    if (!answer.accepted) {
        throw Error::cancelled();
    }
    return QString::fromUtf8(answer.secret.reveal()).trimmed();
}

} // namespace hpcdeck
