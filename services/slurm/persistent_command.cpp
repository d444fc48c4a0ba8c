#include "services/slurm/persistent_command.h"

#include "services/core/log.h"
#include "services/core/text.h"
#include "services/slurm/framing.h"

#include <QScopeGuard>

namespace hpcdeck::slurm {
namespace {

// Parts what the login's profile printed from what the program prints. Before it stands the process id.
constexpr QByteArrayView startLine = "\n~hpcdeck starts~\n";

// At its start, a program may remark on slurm.conf, and go on.
QByteArrayView afterRemarks(QByteArrayView printed, QByteArrayView prefix)
{
    while (printed.startsWith(prefix) && printed.contains('\n')) {
        printed = printed.sliced(printed.indexOf('\n') + 1);
    }
    return printed;
}

class KeptScontrol : public PersistentCommand {
public:
    using PersistentCommand::PersistentCommand;

private:
    static constexpr QByteArrayView prompt = "scontrol: ";

    // Expanding a host list takes no request, and prints a line that its own echo does not hold.
    QByteArray endName() const { return "end" + separator().chopped(1); }

    QByteArray script(const Query& /*query*/) const override
    {
        return "TERM=dumb INPUTRC=/dev/null COLUMNS=999 exec stdbuf -oL scontrol -a -d 2>&1";
    }

    void request(const Query& query, ssh::Channel& channel, bool /*isNew*/) override
    {
        channel.write(query.request.join(' ').toUtf8() + "\nshow hostnames " + endName() + "[1]\n");
    }

    bool isOutOfStep(const ssh::Channel& channel) const override { return !prompt.startsWith(channel.out); }

    bool isComplete(const Query& /*query*/, const QByteArray& printed) const override
    {
        return printed.right(100).contains(endName() + "1\n");
    }

    // With readline it echoes each request after its prompt, and without, it only prompts.
    QByteArray takeAnswer(const Query& query, ssh::Channel& channel) override
    {
        QByteArray text = std::exchange(channel.out, {});
        const qsizetype end = text.lastIndexOf(endName() + "1\n");
        channel.out = text.sliced(end + endName().size() + 2);
        text.truncate(text.lastIndexOf(prompt, end));

        QByteArrayView answer = afterRemarks(text, "scontrol: error: ");
        for (const QByteArray& echo : {prompt.toByteArray(), query.request.join(' ').toUtf8() + '\n'}) {
            answer = answer.sliced(answer.startsWith(echo) ? echo.size() : 0);
        }
        return text.remove(0, text.size() - answer.size());
    }
};

class KeptSqueue : public PersistentCommand {
public:
    using PersistentCommand::PersistentCommand;

private:
    // Each line of input is a signal for it, and the input's end is its own.
    QByteArray script(const Query& query) const override
    {
        QStringList words = query.options + query.request;
        words.replaceInStrings(Query::separator, separator());
        return "command -v stdbuf >/dev/null || exit\n"
               "stdbuf -oL squeue --iterate=2 " +
               shellCommand(words).toUtf8() +
               " </dev/null 2>&1 &\n"
               "job=$!\n"
               "{ while read -r signal; do kill -s \"$signal\" $job; done; kill -s KILL $job; } <&3 "
               ">/dev/null 2>&1 &\n"
               "wait $job; exit";
    }

    void request(const Query& /*query*/, ssh::Channel& channel, bool isNew) override
    {
        if (!isNew) {
            channel.write("CONT\n");
        }
    }

    bool isOutOfStep(const ssh::Channel& channel) const override { return !channel.out.isEmpty(); }

    // An empty line ends the answer, unless it is inside a job's name.
    bool isComplete(const Query& query, const QByteArray& printed) const override
    {
        const QByteArrayView answer = afterRemarks(printed, "squeue: ");
        if (answer.size() == 1) {
            return answer.front() == '\n';
        }
        const qsizetype fields = query.request.join(' ').count(Query::separator);
        return answer.endsWith("\n\n") && printed.count(separator()) % fields == 0;
    }

    QByteArray takeAnswer(const Query& /*query*/, ssh::Channel& channel) override
    {
        channel.write("STOP\n");
        QByteArray text = std::exchange(channel.out, {});
        return text.remove(0, text.size() - afterRemarks(text, "squeue: ").size());
    }
};

} // namespace

PersistentCommand::PersistentCommand(ssh::Shell& shell, const Environment& environment)
    : m_shell(shell), m_environment(environment), m_separator(separatorOf(newMark()))
{
}

std::optional<QByteArray> PersistentCommand::ask(const Query& query, Progress& progress)
{
    if (!m_nextTry.hasExpired()) {
        return std::nullopt;
    }
    auto failure = qScopeGuard([this] { giveUp(); });
    const QDeadlineTimer deadline(m_environment.site().limit);
    const bool isNew = !m_channel || m_channel->exitCode() || isOutOfStep(*m_channel);
    if (isNew) {
        end();
        qCDebug(logs::slurm) << "keeping" << query.program;
        m_channel = m_shell.connection().startShell(progress);
        // The braces make the shell read all of it first. Nothing more is sent until it has.
        m_channel->write("{\n" + m_environment.prelude({}) + "printf '\\n%s%s' $$ '" +
                         startLine.toByteArray() + "'\n" + script(query) + "\n} 3<&0\n");
        const QByteArray& printed = m_channel->out;
        m_shell.await(
            *m_channel, [&] { return printed.contains(startLine); }, progress, deadline);
        if (!printed.contains(startLine)) {
            return std::nullopt;
        }
        const QByteArray greeting = printed.first(printed.indexOf(startLine));
        m_processId = greeting.split('\n').last().toInt();
        m_channel->out.remove(0, greeting.size() + startLine.size());
    }
    request(query, *m_channel, isNew);
    const auto isAnswered = [&] { return isComplete(query, m_channel->out); };
    m_shell.await(*m_channel, isAnswered, progress, deadline);
    if (!isAnswered()) {
        killIfWaiting(progress);
        return std::nullopt;
    }
    failure.dismiss();
    return takeAnswer(query, *m_channel);
}

// While it waits for the controller, it does not see its input end.
void PersistentCommand::killIfWaiting(Progress& progress)
{
    if (!m_channel->exitCode() && m_processId > 1) {
        m_shell.run("kill -s KILL " + QByteArray::number(m_processId), progress, m_environment.site().limit);
    }
}

void PersistentCommand::giveUp()
{
    end();
    m_nextTry.setRemainingTime(std::chrono::minutes(1));
}

std::unique_ptr<PersistentCommand> keepScontrol(ssh::Shell& shell, const Environment& environment)
{
    return std::make_unique<KeptScontrol>(shell, environment);
}

std::unique_ptr<PersistentCommand> keepSqueue(ssh::Shell& shell, const Environment& environment)
{
    return std::make_unique<KeptSqueue>(shell, environment);
}

} // namespace hpcdeck::slurm
