#pragma once

#include "services/ssh/process_transport.h"
#include <QDir>

namespace hpcdeck::ssh {

// Runs the commands on this machine, as its sshd would for this user. Like that, it lets a script find out by
// itself that its streams have closed, and clean up.
class LocalTransport : public ProcessTransport {
public:
    LocalTransport() : ProcessTransport(Closing::LeavesProcess) {}

    bool isLost() override { return m_isCut; }
    void cut() override { m_isCut = true; }
    Error lost() const override
    {
        return {"The shell on this machine was given up.", {}, "Check that Slurm's commands answer here."};
    }

private:
    Command clientFor(const QString& command, bool /*withTerminal*/) const override
    {
        const QString shell = qEnvironmentVariable("SHELL", "/bin/sh");
        return {shell, command.isEmpty() ? QStringList("-l") : QStringList{"-c", command}, QDir::homePath()};
    }

    bool m_isCut = false;
};

} // namespace hpcdeck::ssh
