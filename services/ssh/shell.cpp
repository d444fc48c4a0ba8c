#include "services/ssh/shell.h"

#include <QRandomGenerator>
#include <QScopeGuard>

namespace hpcdeck::ssh {
namespace {

constexpr std::chrono::milliseconds quietWhileWaiting(2000);
constexpr std::chrono::milliseconds longestEcho(5000);

} // namespace

Output Shell::run(const QByteArray& script, Progress& progress, std::chrono::seconds limit)
{
    if (!m_channel || m_channel->exitCode()) {
        m_channel.reset();
        m_channel = m_connection.startShell(progress);
    }
    // The answer to a script that was given up would be taken for that of the next.
    auto giveUp = qScopeGuard([this] { m_channel.reset(); });
    const QByteArray mark = QByteArray::number(QRandomGenerator::system()->generate64(), 36);
    m_channel->write("wait; { (\n" + script + "\n) </dev/null; echo " + mark + "; } &\n");

    const QByteArray& out = m_channel->out;
    qsizetype searched = 0;
    qsizetype end = -1;
    const auto hasEnded = [&] {
        end = out.indexOf(mark + '\n', std::max<qsizetype>(0, searched - mark.size()));
        searched = out.size();
        return end >= 0;
    };
    if (!await(*m_channel, hasEnded, progress, QDeadlineTimer(limit))) {
        throw m_connection.timedOut(limit);
    }
    giveUp.dismiss();
    Output output{m_channel->exitCode().value_or(0), std::exchange(m_channel->out, {}),
                  std::exchange(m_channel->err, {})};
    if (end >= 0) {
        output.out.truncate(end);
    }
    return output;
}

bool Shell::await(Channel& channel, const std::function<bool()>& isDone, Progress& progress,
                  QDeadlineTimer deadline)
{
    bool hasWarned = false;
    while (!isDone() && !channel.exitCode()) {
        if (deadline.hasExpired()) {
            return false;
        }
        m_connection.awaitMore(channel, progress);
        tryLinkAfter(quietWhileWaiting);
        if (isSilent() && !std::exchange(hasWarned, true)) {
            progress.warn(goneSilent(m_connection.endpoint()));
        }
    }
    return true;
}

bool Shell::idle(std::chrono::milliseconds wait, int alsoWatch, std::chrono::milliseconds quiet)
{
    tryLinkAfter(quiet);
    const std::chrono::milliseconds untilNextLook =
        m_sinceTried.isValid() ? std::chrono::seconds(1)
                               : quiet - std::chrono::milliseconds(m_sinceHeard.elapsed());
    Transport& transport = m_connection.transport();
    transport.serve(std::min(wait, std::max(untilNextLook, std::chrono::milliseconds(100))), alsoWatch);
    if (transport.isLost()) {
        throw transport.lost();
    }
    tryLinkAfter(quiet);
    return !isSilent();
}

bool Shell::isSilent() const
{
    return m_sinceTried.isValid() && m_sinceTried.hasExpired(longestEcho.count());
}

void Shell::tryLinkAfter(std::chrono::milliseconds quiet)
{
    if (const qint64 received = m_connection.transport().bytesReceived(); received != m_received) {
        m_received = received;
        m_sinceHeard.start();
        m_sinceTried.invalidate();
    }
    const bool canEcho = m_channel && !m_channel->exitCode();
    if (canEcho && !m_sinceTried.isValid() && m_sinceHeard.elapsed() >= quiet.count()) {
        m_channel->write("echo >&2\n");
        m_sinceTried.start();
    }
}

} // namespace hpcdeck::ssh
