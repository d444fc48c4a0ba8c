#pragma once

#include "services/slurm/environment.h"
#include "services/slurm/query.h"
#include "services/ssh/shell.h"

namespace hpcdeck::slurm {

// One of Slurm's programs, left running on the cluster. It remembers its last answer, so the controller can
// tell it "no change" where a new process would be sent everything again.
class PersistentCommand {
public:
    PersistentCommand(ssh::Shell& shell, const Environment& environment);
    virtual ~PersistentCommand() = default;

    // Empty where it gives no answer. The query is then left to a process of its own, which tells why.
    std::optional<QByteArray> ask(const Query& query, Progress& progress);
    // What stood for Query::separator.
    const QByteArray& separator() const { return m_separator; }
    // The next request starts it again, unless it has failed within the last minute.
    void end() { m_channel.reset(); }
    // The same, for one whose answer could not be read.
    void giveUp();

protected:
    // Shell commands that start it.
    virtual QByteArray script(const Query& query) const = 0;
    // `isNew` says that it has just been started.
    virtual void request(const Query& query, ssh::Channel& channel, bool isNew) = 0;
    // Whether it has printed what nobody asked for, so that the next answer could be an old one.
    virtual bool isOutOfStep(const ssh::Channel& channel) const = 0;
    virtual bool isComplete(const Query& query, const QByteArray& printed) const = 0;
    virtual QByteArray takeAnswer(const Query& query, ssh::Channel& channel) = 0;

private:
    void killIfWaiting(Progress& progress);

    ssh::Shell& m_shell;
    const Environment& m_environment;
    QByteArray m_separator;
    std::unique_ptr<ssh::Channel> m_channel;
    int m_processId = 0;
    QDeadlineTimer m_nextTry{0};
};

// Reads each request from its input.
std::unique_ptr<PersistentCommand> keepScontrol(ssh::Shell& shell, const Environment& environment);
// Repeats its one query, and is stopped between two answers.
std::unique_ptr<PersistentCommand> keepSqueue(ssh::Shell& shell, const Environment& environment);

} // namespace hpcdeck::slurm
