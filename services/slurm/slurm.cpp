#include "services/slurm/slurm.h"

#include "services/core/log.h"
#include "services/core/memory.h"
#include "services/core/text.h"
#include "services/slurm/framing.h"

#include <QElapsedTimer>

namespace hpcdeck::slurm {
namespace {

// For the login shell that the prelude may start, and for ending a command that ran out of time.
constexpr std::chrono::seconds graceTime(20);

QByteArray stepOf(const Query& query, const QByteArray& mark)
{
    QStringList words = QStringList{"part", query.name, query.program} + query.options + query.request;
    words.replaceInStrings(Query::separator, separatorOf(mark));
    return shellCommand(words).toUtf8();
}

// The first essential failure ends it, so a controller that is down is asked once.
QByteArray scriptFor(const Queries& queries, const QByteArray& mark)
{
    QByteArrayList essential{"part clock date +%s"};
    QByteArrayList optional{":"};
    for (const Query* query : queries) {
        QByteArrayList& steps = query->essential ? essential : optional;
        steps << stepOf(*query, mark);
    }
    return essential.join(" && ") + " && { " + optional.join("; ") + "; }";
}

QueryResult readResult(const Query& query, const Part& part, const QByteArray& mark)
{
    QueryResult result{.time = QDateTime::currentDateTimeUtc()};
    if (part.isHidden()) {
        result.denial = part.errors;
        return result;
    }
    try {
        if (part.status != 0) {
            throw part.failure();
        }
        result.text = part.out.toByteArray();
        result.rows = query.parse({result.text, separatorOf(mark)});
    } catch (const Error& error) {
        if (query.essential) {
            throw;
        }
        result.failure = error;
    }
    return result;
}

// The command has left us, and no answer says what became of it.
Error withUnknownOutcome(const Error& error)
{
    const QString advice = "The command may have run anyway, so check the result before you try again. ";
    return Error(error.summary(), error.why(), advice + error.advice(), error.kind()).about(error.topic());
}

QByteArray partRunning(const QStringList& words, const QByteArray& name)
{
    // sudo has a PATH of its own, so it is given the program's.
    const qsizetype program = words.first() == "sudo" ? 2 : 0;
    const QString line = shellCommand(words.first(program)) + " \"$(command -v " +
                         shellQuote(words[program]) + ")\" " + shellCommand(words.sliced(program + 1));
    return "part " + name + ' ' + line.toUtf8() + '\n';
}

std::optional<Error> refusalIn(const Part& result)
{
    qCDebug(logs::slurm) << "a command ended with" << result.status;
    if (result.timedOut()) {
        throw withUnknownOutcome(result.failure());
    }
    return result.isRefusal() ? std::optional(result.failure()) : std::nullopt;
}

} // namespace

Slurm::Slurm(std::unique_ptr<ssh::Connection> connection, Site site)
    : m_connection(std::move(connection)), m_shell(std::make_unique<ssh::Shell>(*m_connection)),
      m_environment(std::make_unique<Environment>(std::move(site)))
{
}

void Slurm::keepPrograms()
{
    if (!m_scontrol) {
        m_scontrol = keepScontrol(*m_shell, *m_environment);
        m_squeue = keepSqueue(*m_shell, *m_environment);
    }
}

std::chrono::seconds Slurm::longestWait() const
{
    return m_environment->site().limit + graceTime;
}

QByteArray Slurm::prelude(const QByteArray& mark, Progress& progress)
{
    if (!m_environment->isLearned()) {
        ask({}, newMark(), progress);
    }
    return m_environment->prelude(mark);
}

Parts Slurm::ask(const QByteArray& script, Progress& progress)
{
    const QByteArray mark = newMark();
    return {ask(script, mark, progress), mark};
}

QByteArray Slurm::ask(const QByteArray& body, const QByteArray& mark, Progress& progress)
{
    Output output = m_shell->run(m_environment->prelude(mark) + body, progress, longestWait());
    if (!output.out.contains(mark)) {
        throw Error("The cluster does not run commands for this login.", output.complaint(),
                    "Check that `ssh HOST /bin/sh` works.");
    }
    m_environment->learn(output.out, mark);
    return std::move(output.out);
}

PersistentCommand* Slurm::keeperOf(const Query& query) const
{
    if (!query.canBeKept) {
        return nullptr;
    }
    return query.program == u"squeue" ? m_squeue.get() : m_scontrol.get();
}

std::optional<QueryResult> Slurm::askKept(const Query& query, const QueryResult& previous, Progress& progress)
{
    PersistentCommand* program = keeperOf(query);
    // A refusal would only put the program out of use.
    if (program == nullptr || !previous.denial.isEmpty()) {
        return std::nullopt;
    }
    if (!m_environment->isLearned()) {
        ask({}, newMark(), progress);
    }
    std::optional<QByteArray> text = program->ask(query, progress);
    if (!text) {
        return std::nullopt;
    }
    QueryResult result = previous;
    result.time = QDateTime::currentDateTimeUtc();
    if (previous.rows.has_value() && *text == previous.text) {
        return result;
    }
    result.text = std::move(*text);
    result.text.squeeze();
    try {
        result.rows = query.parse({result.text, program->separator()});
    } catch (const Error& error) {
        qCDebug(logs::slurm) << "the kept" << query.program << "failed:" << error.cause();
        program->giveUp();
        return std::nullopt;
    }
    return result;
}

SharedSnapshot Slurm::snapshot(Progress& progress, const Queries& queries, const Results& previous)
{
    QElapsedTimer clock;
    clock.start();
    Results results = previous;
    Queries left;
    for (const Query* query : queries) {
        // After one failure the next are likely, and a controller that hangs is not waited for four times.
        const bool hasFailed = std::any_of(left.cbegin(), left.cend(), [&](const Query* other) {
            return other->canBeKept && previous.value(other).denial.isEmpty();
        });
        if (const auto result = hasFailed ? std::nullopt : askKept(*query, previous.value(query), progress)) {
            results[query] = *result;
        } else {
            left << query;
        }
    }

    const QByteArray mark = newMark();
    const QByteArray answer = ask(scriptFor(left, mark), mark, progress);
    qCDebug(logs::slurm) << queries.size() << "queries took" << clock.elapsed() << "ms, and" << left.size()
                         << "had a new process";
    return readSnapshot(answer, mark, left, std::move(results));
}

std::optional<Error> Slurm::attempt(const QStringList& words, const Progress& progress)
{
    // Without accounting, Slurm 24.11 refuses a job's new partition now and then, for an error that is left
    // over from an earlier call. An update can safely be repeated.
    constexpr int mostTries = 4;
    std::optional<Error> refusal = attemptOnce(words, progress);
    for (int tries = 1; tries < mostTries && refusal && words.contains("update") &&
                        refusal->why().contains("Resource temporarily unavailable");
         ++tries) {
        refusal = attemptOnce(words, {});
    }
    return refusal;
}

std::optional<Error> Slurm::attemptOnce(const QStringList& words, const Progress& progress)
{
    progress.throwIfCancelled();
    const QByteArray mark = newMark();
    const QByteArray answer = askToItsEnd(partRunning(words, "result"), mark);
    return refusalIn(requirePart(answer, mark, "result"));
}

// A command that is sent cannot be called back.
QByteArray Slurm::askToItsEnd(const QByteArray& body, const QByteArray& mark)
{
    try {
        Progress toItsEnd;
        return ask(body, mark, toItsEnd);
    } catch (const Error& error) {
        if (error.isFinal()) {
            throw;
        }
        throw withUnknownOutcome(error);
    }
}

Slurm::Attempt Slurm::attemptIf(const QString& condition, const QList<QStringList>& commands)
{
    const auto nameOfResult = [](qsizetype index) { return "result" + QByteArray::number(index); };
    QByteArray script = "(" + condition.toUtf8() + ") 2>/dev/null || { part skipped true; exit; }\n";
    script += "trap '' HUP PIPE\n";
    for (qsizetype index = 0; index < commands.size(); ++index) {
        script += partRunning(commands[index], nameOfResult(index));
    }
    const QByteArray mark = newMark();
    const QByteArray answer = askToItsEnd(script + "part sent true", mark);
    if (findPart(answer, mark, "skipped")) {
        // The controller does not tell a running scontrol of every change, such as an order to reboot.
        if (m_scontrol) {
            m_scontrol->giveUp();
        }
        return {};
    }
    Attempt attempt{.isSent = true};
    for (qsizetype index = 0; index < commands.size(); ++index) {
        const std::optional<Error> refusal = refusalIn(requirePart(answer, mark, nameOfResult(index)));
        attempt.refusal = attempt.refusal ? attempt.refusal : refusal;
    }
    return attempt;
}

void Slurm::perform(const QStringList& words, const Progress& progress)
{
    if (const std::optional<Error> refusal = attempt(words, progress)) {
        refusal->raise();
    }
}

SharedSnapshot readSnapshot(const QByteArray& answer, const QByteArray& mark, const Queries& queries,
                            Results results)
{
    const auto snapshot = sharedLarge(Snapshot{.results = std::move(results)});
    const qint64 seconds = requirePart(answer, mark, "clock").out.trimmed().toUInt();
    snapshot->clusterTime = QDateTime::fromSecsSinceEpoch(seconds, Qt::UTC);

    // In the order in which they ran: what follows a failure is missing.
    Queries ordered = queries;
    std::stable_partition(ordered.begin(), ordered.end(),
                          [](const Query* query) { return query->essential; });
    for (const Query* query : std::as_const(ordered)) {
        snapshot->results[query] = readResult(*query, requirePart(answer, mark, query->name.toUtf8()), mark);
    }
    snapshot->tally();
    return snapshot;
}

} // namespace hpcdeck::slurm
