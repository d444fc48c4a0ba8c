#include "services/core/error.h"

namespace hpcdeck {

Error::Error(QString what, QString why, QString advice, Kind kind)
    : m_kind(kind), m_what(std::move(what)), m_why(std::move(why).trimmed()), m_advice(std::move(advice)),
      m_text(text().toUtf8())
{
}

Error Error::input(QString what, QString why, QString advice, QString field)
{
    Error error(std::move(what), std::move(why), std::move(advice), Kind::Input);
    error.m_field = std::move(field);
    return error;
}

Error Error::cancelled()
{
    return {"Cancelled.", {}, {}, Kind::Cancelled};
}

Error Error::about(Topic topic) const
{
    Error error = *this;
    error.m_topic = topic;
    return error;
}

Error Error::edited(const std::function<QString(const QString&)>& edit) const
{
    Error error(edit(m_what), edit(m_why), edit(m_advice), m_kind);
    error.m_field = m_field;
    return error.about(m_topic);
}

QString Error::cause() const
{
    const char between = m_why.contains('\n') ? '\n' : ' ';
    return m_why.isEmpty() ? m_what : m_what + between + m_why;
}

QString Error::text() const
{
    return m_advice.isEmpty() ? cause() : cause() + '\n' + m_advice;
}

} // namespace hpcdeck
