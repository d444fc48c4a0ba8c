#include "services/maintenance/node_shells.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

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

// Each of the nodes is NAME=ADDRESS. One reader prints each answer whole, as "@CODE NODE BASE64".
constexpr auto fanOutScript = R"sh(
answers=$(mktemp -d) || exit
trap 'rm -rf "$answers"' EXIT HUP PIPE
export answers script limit most head ssh route
printf '%s\n' $nodes | xargs -P "$fan_out" -n 1 sh -c '
  node=${0%%=*}
  eval "$route"
  if [ "$node" = "$head" ]; then set -- sh -c; else set -- $ssh $(route_to "$node" "${0#*=}") "$node"; fi
  { timeout -k 2 "$limit" "$@" "$script" </dev/null 2>&1; echo $? >"$answers/$node.code"; } |
    head -c "$most" >"$answers/$node"
  echo "$node"' |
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
        const QByteArray said = printed.right(500).trimmed();
        return {.node = node,
                .output = said.isEmpty() ? "It did not answer in time." : said,
                .timedOut = timedOut};
    }
    const QByteArray output = printed.mid(start + firstLine.size());
    return {node, exitCode, output.left(RunLimits::mostOutput), exitCode == timeoutsExitCode,
            output.size() > RunLimits::mostOutput};
}

QList<QStringList> parseAddresses(const slurm::Reply& reply)
{
    static const QRegularExpression line(R"(^(\S+) (\w[\w.:-]*) *$)", QRegularExpression::MultilineOption);
    QList<QStringList> pairs;
    for (const QRegularExpressionMatch& match : line.globalMatch(QString::fromUtf8(reply.text))) {
        pairs << match.capturedTexts().sliced(1);
    }
    return pairs;
}

// Passes on the lines of one node that are new, each after the node's name.
class LineStream {
public:
    LineStream(const RunLimits& limits, Progress& progress) : m_isOn(limits.streams), m_progress(progress) {}

    void follow(const NodeAnswer& soFar, bool hasEnded)
    {
        const qsizetype end = hasEnded ? soFar.output.size() : soFar.output.lastIndexOf('\n') + 1;
        if (!m_isOn || !soFar.exitCode || end <= m_passed) {
            return;
        }
        QString text = NodeAnswer{.output = soFar.output.sliced(m_passed, end - m_passed)}.text();
        text.chop(text.endsWith('\n') ? 1 : 0);
        m_passed = end;
        m_progress.output(soFar.node + ": " + printableLines(text).replace('\n', '\n' + soFar.node + ": "));
    }

private:
    bool m_isOn;
    Progress& m_progress;
    qsizetype m_passed = 0;
};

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

QString NodeAnswer::text() const
{
    if (output.isValidUtf8()) {
        return QString::fromUtf8(output);
    }
    QString text;
    for (qsizetype at = 0; at < output.size();) {
        qsizetype size = 1;
        while (size <= 4 && !output.mid(at, size).isValidUtf8()) {
            ++size;
        }
        const bool isCharacter = size <= 4;
        text += QString::fromUtf8(isCharacter ? output.mid(at, size) : "\\x" + output.mid(at, 1).toHex());
        at += isCharacter ? size : 1;
    }
    return text;
}

QString NodeAnswer::failure() const
{
    const QString last = text().trimmed().section('\n', -1).simplified().left(120);
    if (!exitCode) {
        return "no login: " + last;
    }
    const QString how = timedOut ? QString("out of time") : QString("exit code %1").arg(*exitCode);
    return last.isEmpty() ? how : how + ": " + last;
}

NodeShells::NodeShells(Cluster cluster, Services& services, Progress& progress)
    : m_cluster(std::move(cluster)), m_services(services), m_progress(progress),
      m_keyring(m_cluster.access.hostKeys)
{
}

slurm::Slurm& NodeShells::slurm()
{
    if (!m_slurm || !m_slurm->connection().isAlive()) {
        m_slurm.reset();
        m_slurm.emplace(cluster::connectTo(m_cluster, m_services, m_progress, m_keyring));
    }
    return *m_slurm;
}

bool NodeShells::isHead(const QString& node) const
{
    return node == "head" || node == m_cluster.deployment.spec.head.name;
}

// A node's name in Slurm need not be a host's. Where Slurm does not answer, the name has to do.
void NodeShells::learnAddresses(QStringList nodes)
{
    nodes.removeIf([&](const QString& node) {
        return isHead(node) || m_cluster.deployment.spec.hasComputeNode(node) || m_addresses.contains(node);
    });
    if (nodes.isEmpty()) {
        return;
    }
    QStringList words{"5", "sinfo", "--all", "--noheader", "--Node", "--format=%N %o"};
    if (nodes.size() <= slurm::nodesPerCommand) {
        words << "--nodes=" + slurm::foldHostList(nodes);
    }
    const slurm::QueryOf<QStringList> query({.name = "addresses", .program = "timeout", .options = words},
                                            parseAddresses);
    for (const QStringList& pair : slurm().snapshot(m_progress, {&query})->rows(query)) {
        m_addresses[pair[0]] = pair[1];
    }
}

ssh::Endpoint NodeShells::endpointOf(const QString& node, const cluster::ThroughHead& through) const
{
    return isHead(node) ? through.head() : through.endpointOf(m_addresses.value(node, node));
}

QList<NodeAnswer> NodeShells::run(const QStringList& nodes, const QString& command, const RunLimits& limits)
{
    learnAddresses(nodes);
    const QString script = limited(command, limits);
    return cluster::can(m_cluster, cluster::Ability::LogInAsAdmin) ? runWithAdminKey(nodes, script, limits)
                                                                   : runFromHead(nodes, script, limits);
}

QList<NodeAnswer> NodeShells::runWithAdminKey(const QStringList& nodes, const QString& script,
                                              const RunLimits& limits)
{
    cluster::ThroughHead through(m_cluster, m_services, m_progress);
    Tally tally(nodes.size(), m_progress);
    const auto runOn = [&](const QString& node) -> NodeAnswer {
        const auto count = qScopeGuard([&] { tally.count(); });
        try {
            const auto connection = through.connect(endpointOf(node, through));
            LineStream stream(limits, m_progress);
            const auto follow = [&](const QByteArray& out) { stream.follow(answerOf(node, 0, out), false); };
            const Output output =
                connection->run(script.toUtf8(), m_progress, limits.time + std::chrono::seconds(5), follow);
            const NodeAnswer answer = answerOf(node, output.exitCode, output.out);
            stream.follow(answer, true);
            return answer;
        } catch (const Error& error) {
            return {.node = node, .output = error.cause().toUtf8()};
        }
    };
    return through.map(nodes, runOn, limits.fanOut);
}

QList<NodeAnswer> NodeShells::runFromHead(const QStringList& nodes, const QString& script,
                                          const RunLimits& limits)
{
    QStringList withAddresses;
    for (const QString& node : nodes) {
        withAddresses << node + '=' + m_addresses.value(node);
    }
    const QStringList variables{"nodes=" + shellQuote(withAddresses.join(' ')),
                                "route=" + shellQuote(cluster::routeFunction),
                                "script=" + shellQuote(script),
                                "ssh=" + shellQuote(sshOfHead),
                                "head=head",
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
            answers[node] = answerOf(node, words[0].mid(1).toInt(), QByteArray::fromBase64(words[2]));
            LineStream(limits, m_progress).follow(answers[node], true);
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
    learnAddresses({node});
    Stream stream;
    QString command = shellCommand({"sh", "-c", script});
    if (!isHead(node) && cluster::can(m_cluster, cluster::Ability::LogInAsAdmin)) {
        cluster::ThroughHead through(m_cluster, m_services, m_progress);
        stream.own = through.connect(endpointOf(node, through));
    } else if (!isHead(node)) {
        const QString route = "$(route_to " + shellCommand({node, m_addresses.value(node)}) + ") ";
        command = shellCommand({"sh", "-c",
                                cluster::routeFunction + QString("exec ") + sshOfHead + ' ' + route +
                                    shellCommand({node, command})});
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
