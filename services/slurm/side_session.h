#pragma once

#include "services/slurm/slurm.h"

#include <QDeadlineTimer>

namespace hpcdeck::slurm {

// A script that runs in an SSH session of its own, so that refreshes go on however long it takes. Only the
// thread that serves the connection may use it.
class SideSession {
public:
    SideSession(std::shared_ptr<Slurm> slurm, QByteArray script, Progress& progress);

    // Empty while it runs. Throws where no answer will come.
    std::optional<Parts> answer(Progress& progress);

private:
    std::shared_ptr<Slurm> m_slurm;
    QByteArray m_script;
    QByteArray m_mark;
    std::unique_ptr<ssh::Channel> m_channel;
    QDeadlineTimer m_deadline;
};

} // namespace hpcdeck::slurm
