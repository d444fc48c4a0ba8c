#include "services/maintenance/node_shells.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <csignal>

namespace hpcdeck::maintenance {
namespace {

// It comes before the command's output, and after whatever the login's profile prints.
constexpr QByteArrayView firstLine = "~hpcdeck runs~\n";
constexpr int timeoutsExitCode = 124;
// For logging in, beside the command's own time.
constexpr std::chrono::seconds timeToLogIn(20);

// What is past the limit is read and dropped, so that the command is not ended by it.
constexpr auto limitedScript = R"sh(exec 4>&1
exit $({ { sh -c "$0" </dev/null 2>&1 3>&- 4>&-; echo $? >&3; } |
  { stdbuf -o0 head -c "$1" >&4; cat >/dev/null; } 3>&-; } 3>&1))sh";

// One reader prints each answer whole, as "@CODE NODE BASE64".
constexpr auto fanOutScript = R"sh(
answers=$(mktemp -d) || exit
trap 'rm -rf "$answers"' EXIT HUP PIPE
export answers script limit most head ssh
printf '%s\n' $nodes | xargs -P "$fan_out" -n 1 sh -c '
  if [ "$0" = "$head" ]; then set -- sh -c; else set -- $ssh "$0"; fi
  { timeout -k 2 "$limit" "$@" "$script" </dev/null 2>&1; echo $? >"$answers/$0.code"; } |
    head -c "$most" >"$answers/$0"
  echo "$0"' |
  while read -r node; do
    echo "@$(cat "$answers/$node.code") $node $(base64 <"$answers/$node" | tr -d '\n')" || exit
  done
)sh";

constexpr auto sshOfHead = "ssh -T -x -o BatchMode=yes -o ConnectTimeout=10 -o LogLevel=ERROR";

QString limited(const QString& command, const RunLimits& limits)
{
    const QString timed =
        shellCommand({"timeout", "-k", "2", QString::number(limits.time.count()), "sh", "-c", limitedScript,
                      command, QString::number(RunLimits::mostOutput + 1)});
    return shellCommand(
        {"sh", "-c", "echo " + shellQuote(QString::fromUtf8(firstLine.chopped(1))) + "; exec " + timed});
}

NodeAnswer answerOf(const QString& node, int exitCode, const QByteArray& printed)
{
    const qsizetype start = printed.indexOf(firstLine);
    const bool timedOut = exitCode == timeoutsExitCode || exitCode == 128 + SIGKILL;
    if (start < 0) {
        const QString said = QString::fromUtf8(printed.right(500)).trimmed();
        return {.node = node,
                .output = said.isEmpty() ? "It did not answer in time." : said,
                .timedOut = timedOut};
    }
    const QByteArray output = printed.mid(start + firstLine.size());
    return {node, exitCode, QString::fromUtf8(output.left(RunLimits::mostOutput)),
            exitCode == timeoutsExitCode, output.size() > RunLimits::mostOutput};
}

// Says how many have answered, where that takes a while.
class Tally {
public:
    Tally(qsizetype all, Progress& progress) : m_all(all), m_progress(progress) {}

    void count()
    {
        const std::scoped_lock lock(m_mutex);
        if (++m_done < m_all && m_next.hasExpired()) {
            m_next.setRemainingTime(std::chrono::seconds(5));
            m_progress.step(grouped(m_done) + " of " + counted(m_all, "node") + " have answered");
        }
    }

private:
    qsizetype m_all;
    qsizetype m_done = 0;
    Progress& m_progress;
    QDeadlineTimer m_next{std::chrono::seconds(5)};
    std::mutex m_mutex;
};

} // namespace

QString NodeAnswer::failure() const
{
    const QString last = output.trimmed().section('\n', -1).simplified().left(120);
    if (!exitCode) {
        return "no login: " + last;
    }
    const QString how = timedOut ? QString("out of time") : QString("exit code %1").arg(*exitCode);
    return last.isEmpty() ? how : how + ": " + last;
}

NodeShells::NodeShells(Cluster cluster, Services& with, Progress& progress)
    : m_cluster(std::move(cluster)), m_with(with), m_progress(progress), m_keyring(m_cluster.access.hostKeys)
{
}

slurm::Slurm& NodeShells::slurm()
{
    if (!m_slurm || !m_slurm->connection().isAlive()) {
        m_slurm.reset();
        m_slurm.emplace(cluster::connectTo(m_cluster, m_with, m_progress, m_keyring));
    }
    return *m_slurm;
}

bool NodeShells::isHead(const QString& node) const
{
    return node == "head" || node == m_cluster.deployment.head;
}

QList<NodeAnswer> NodeShells::run(const QStringList& nodes, const QString& command, const RunLimits& limits)
{
    const QString script = limited(command, limits);
    return cluster::can(m_cluster, cluster::Ability::LogInAsAdmin) ? runWithAdminKey(nodes, script, limits)
                                                                   : runFromHead(nodes, script, limits);
}

QList<NodeAnswer> NodeShells::runWithAdminKey(const QStringList& nodes, const QString& script,
                                              const RunLimits& limits)
{
    cluster::ThroughHead through(m_cluster, m_with, m_progress);
    Tally tally(nodes.size(), m_progress);
    const auto runOn = [&](const QString& node) -> NodeAnswer {
        const auto count = qScopeGuard([&] { tally.count(); });
        try {
            const auto connection = through.connect(isHead(node) ? through.head() : through.endpointOf(node));
            const Output output =
                connection->run(script.toUtf8(), m_progress, limits.time + std::chrono::seconds(5));
            return answerOf(node, output.exitCode, output.out);
        } catch (const Error& error) {
            // Without its name, so that the answers of like nodes are alike.
            return {.node = node, .output = error.cause().replace(node, "it")};
        }
    };
    return through.map(nodes, runOn, limits.fanOut);
}

QList<NodeAnswer> NodeShells::runFromHead(const QStringList& nodes, const QString& script,
                                          const RunLimits& limits)
{
    const QStringList variables{"nodes=" + shellQuote(nodes.join(' ')), "script=" + shellQuote(script),
                                "ssh=" + shellQuote(sshOfHead), "head=head",
                                QString("fan_out=%1 limit=%2 most=%3")
                                    .arg(limits.fanOut)
                                    .arg((limits.time + timeToLogIn).count())
                                    .arg(RunLimits::mostOutput * 2)};
    ssh::Connection& head = slurm().connection();
    const std::unique_ptr<ssh::Channel> shell = head.startShell(m_progress);
    shell->write("{\n" + variables.join('\n').toUtf8() + fanOutScript + "} </dev/null\n");
    shell->closeInput();

    QHash<QString, NodeAnswer> answers;
    Tally tally(nodes.size(), m_progress);
    const std::chrono::seconds longestSilence = limits.time + 2 * timeToLogIn;
    QDeadlineTimer deadline(longestSilence);
    while (!shell->exitCode() || shell->out.contains('\n')) {
        const qsizetype end = shell->out.indexOf('\n');
        if (end < 0) {
            if (deadline.hasExpired()) {
                throw head.timedOut(longestSilence);
            }
            head.awaitMore(*shell, m_progress);
            continue;
        }
        const QByteArrayList words = shell->out.first(end).split(' ');
        shell->out.remove(0, end + 1);
        if (words.size() == 3 && words[0].startsWith('@')) {
            const QString node = QString::fromUtf8(words[1]);
            NodeAnswer& answer = answers[node] =
                answerOf(node, words[0].mid(1).toInt(), QByteArray::fromBase64(words[2]));
            answer.output = answer.exitCode ? answer.output : answer.output.replace(node, "it");
            deadline.setRemainingTime(longestSilence);
            tally.count();
        }
    }
    QList<NodeAnswer> ordered;
    for (const QString& node : nodes) {
        ordered << answers.value(
            node, {.node = node, .output = "The head did not get to it. " + shell->err.right(300)});
    }
    return ordered;
}

NodeShells::Stream NodeShells::start(const QString& node, const QString& script)
{
    Stream stream;
    QString command = shellCommand({"sh", "-c", script});
    if (!isHead(node) && cluster::can(m_cluster, cluster::Ability::LogInAsAdmin)) {
        cluster::ThroughHead through(m_cluster, m_with, m_progress);
        stream.own = through.connect(through.endpointOf(node));
    } else if (!isHead(node)) {
        command = sshOfHead + (' ' + shellCommand({node, command}));
    }
    stream.connection = stream.own ? stream.own.get() : &slurm().connection();
    stream.channel = stream.connection->transport().start(command, m_progress);
    return stream;
}

QStringList nodesIn(const QString& hostList)
{
    QStringList nodes = slurm::expandHostList(hostList);
    nodes.removeDuplicates();
    const auto isOption = [](const QString& node) { return node.startsWith('-') || node.startsWith('.'); };
    if (nodes.isEmpty() || std::any_of(nodes.begin(), nodes.end(), isOption)) {
        throw Error::input("That names no node.", {}, "Give a host list, such as n[01-04], or head.");
    }
    return nodes;
}

} // namespace hpcdeck::maintenance
