#include "models/tasks/task_output.h"

#include "services/core/text.h"

namespace hpcdeck::tasks {

bool TaskOutput::add(const QString& lines)
{
    const std::scoped_lock lock(m_mutex);
    for (const QString& line : lines.split('\n')) {
        m_lines << line.left(longestLine);
    }
    const qsizetype excess = std::max<qsizetype>(m_lines.size() - mostLines, 0);
    m_lines.remove(0, excess);
    m_dropped += excess;
    return std::exchange(m_seen, false);
}

void TaskOutput::markSeen()
{
    const std::scoped_lock lock(m_mutex);
    m_seen = true;
}

QStringList TaskOutput::lines() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_dropped == 0) {
        return m_lines;
    }
    return QStringList('(' + counted(m_dropped, "earlier line") + " left out)") + m_lines;
}

} // namespace hpcdeck::tasks
