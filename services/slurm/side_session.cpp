#include "services/slurm/side_session.h"

namespace hpcdeck::slurm {

SideSession::SideSession(std::shared_ptr<Slurm> slurm, QByteArray script, Progress& progress)
    : m_slurm(std::move(slurm)), m_script(std::move(script)), m_mark(newMark()),
      m_deadline(m_slurm->longestWait())
{
    const QByteArray prelude = m_slurm->prelude(m_mark, progress);
    m_channel = m_slurm->connection().startShell(progress);
    m_channel->write("{\n" + prelude + m_script + "\n} </dev/null\n");
    m_channel->closeInput();
}

std::optional<Parts> SideSession::answer(Progress& progress)
{
    ssh::Transport& transport = m_slurm->connection().transport();
    if (transport.isLost()) {
        throw transport.lost();
    }
    if (m_channel->out.size() + m_channel->err.size() > ssh::Connection::largestOutput) {
        throw Error("The cluster's answer is too large.",
                    QString("The limit is %1 MiB.").arg(ssh::Connection::largestOutput >> 20),
                    "Ask for less at once.");
    }
    if (!m_channel->exitCode()) {
        if (m_deadline.hasExpired()) {
            throw Error("The cluster did not answer in time.", {},
                        "Raise the cluster's `timeout` under Setup, or with `hpcdeck set --cluster NAME "
                        "timeout 2m`.");
        }
        return std::nullopt;
    }
    // The server allows no further session. A refresh then has to wait, but only briefly.
    if (!m_channel->out.contains(m_mark)) {
        return m_slurm->ask("limit=4\n" + m_script, progress);
    }
    return Parts{std::move(m_channel->out), m_mark};
}

} // namespace hpcdeck::slurm
