#include "services/slurm/slurm.h"

#include "services/core/text.h"
#include "services/slurm/parse.h"

#include <QRandomGenerator>

namespace hpcdeck {
namespace {

// Finds Slurm, silences the user's own formats and filters, and defines `part NAME COMMAND…`, which prints
//     MARK NAME, the command's output, MARK STATUS, its errors, MARK
// each mark on a line of its own. Whatever a profile prints falls outside the marks.
constexpr auto prelude = R"sh(
found() { command -v scontrol >/dev/null 2>&1; }
within() { if command -v timeout >/dev/null 2>&1; then timeout -k 2 "$@"; else shift; "$@"; fi; }
part() {
  printf '\n%s %s\n' "$mark" "$1"
  shift
  { errors=$(within "$limit" "$@" 2>&1 >&3); status=$?; } 3>&1
  printf '\n%s %s\n%s\n%s\n' "$mark" "$status" "$errors" "$mark"
  case $errors in *ermission*) return 0 ;; esac
  return "$status"
}
if ! found; then
  login=$(echo /usr/bin/env | within 15 "${SHELL:-/bin/sh}" -l 2>/dev/null)
  for name in PATH LD_LIBRARY_PATH SLURM_CONF SLURM_CONF_SERVER; do
    value=$(printf '%s\n' "$login" | sed -n "s/^$name=//p" | tail -n 1)
    [ -z "$value" ] || export "$name=$value"
  done
  PATH=$PATH:/opt/slurm/bin:/usr/local/slurm/bin:/usr/local/bin:/opt/software/slurm/bin:/cm/shared/apps/slurm/current/bin
  found || { part missing true; exit; }
  part environment sh -c 'env | grep -E "^(PATH|LD_LIBRARY_PATH|SLURM_CONF|SLURM_CONF_SERVER)="'
fi
for name in $(env | sed -n -E 's/^((SQUEUE|SCONTROL|SCANCEL)_[A-Z_]*|SLURM_(CLUSTERS|JSON|YAML))=.*/\1/p'); do unset "$name"; done
export TZ=UTC0 LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
)sh";

// For the login shell that the prelude may start, and for ending a command that ran out of time.
constexpr std::chrono::seconds graceTime(20);

struct Part {
    QByteArrayView out;
    int status = 0;
    QString errors;
};

QByteArray newMark()
{
    return '~' + QByteArray::number(QRandomGenerator::system()->generate64() >> 12, 36) + '~';
}

std::optional<Part> findPart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name)
{
    const QByteArray line = '\n' + mark;
    const qsizetype opening = answer.indexOf(line + ' ' + name + '\n');
    if (opening < 0) {
        return std::nullopt;
    }
    const qsizetype start = opening + line.size() + name.size() + 2;
    const qsizetype end = answer.indexOf(line + ' ', start);
    const qsizetype closing = end < 0 ? -1 : answer.indexOf(line + '\n', end);
    if (closing < 0) {
        return std::nullopt;
    }
    const QString rest = QString::fromUtf8(answer.sliced(end + line.size(), closing - end - line.size()));
    return Part{QByteArrayView(answer).sliced(start, end - start), rest.section('\n', 0, 0).toInt(), rest.section('\n', 1).trimmed()};
}

Part requirePart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name)
{
    std::optional<Part> part = findPart(answer, mark, name);
    if (!part) {
        throw Error("Slurm's answer cannot be read.", "It is cut off before the end of the " + name + '.', "The next refresh tries again.");
    }
    return *part;
}

Error failureOf(const Part& part)
{
    const QString said =
        part.errors.isEmpty() ? QString::fromUtf8(part.out.last(std::min<qsizetype>(500, part.out.size()))) : part.errors.right(1000);
    if (part.status == 124 || part.status == 137 || said.contains("timed out")) {
        return Error("The Slurm controller does not answer.", "It was asked, and said nothing in time.",
                     "See whether slurmctld hangs or is overloaded: `scontrol ping`, `sdiag` and its log tell.")
            .about("controller");
    }
    if (said.contains("Unable to contact slurm controller")) {
        return Error("The Slurm controller is down.", said, "Start slurmctld on the controller, and see its log for why it stopped.")
            .about("controller");
    }
    if (said.contains("munge", Qt::CaseInsensitive) || said.contains("authentication")) {
        return {"Slurm cannot authenticate this login.", said, "Check that munge runs on this host and the controller, with one key."};
    }
    if (said.startsWith("sudo:")) {
        return {"sudo refused the command.", said, "Allow it without a password, or set this cluster's actions to direct."};
    }
    const bool denied = said.contains("ermission") || said.contains("Invalid user id");
    return {"Slurm refused the command.", said.isEmpty() ? QString("It ended with code %1.").arg(part.status) : said,
            denied ? "This account may not do that. Use an operator's account, or set this cluster's actions to sudo."
                   : "Correct what it names, and try again."};
}

} // namespace

Slurm::Slurm(std::unique_ptr<Connection> connection, QString binFolder, std::chrono::seconds limit)
    : m_connection(std::move(connection)), m_binFolder(std::move(binFolder)), m_limit(limit)
{
}

QByteArray Slurm::ask(const QByteArray& body, const QByteArray& mark, const Progress& progress)
{
    QByteArray script = "mark='" + mark + "' limit=" + QByteArray::number(qint64(m_limit.count())) + '\n' + m_loginEnvironment;
    if (!m_binFolder.isEmpty()) {
        script += "PATH=" + shellQuote(m_binFolder).toUtf8() + ":$PATH\n";
    }
    Output output = m_connection->run(script + prelude + body, progress, m_limit + graceTime);

    if (!output.out.contains(mark)) {
        throw Error("The cluster runs no commands for this login.", output.complaint(), "Check that `ssh HOST /bin/sh` works.");
    }
    // Both come first, so a large answer is not searched to its end.
    const QByteArray head = output.out.mid(output.out.indexOf('\n' + mark), 1 << 16);
    if (findPart(head, mark, "missing")) {
        throw Error("Slurm's commands were not found on the cluster.",
                    "scontrol is not on the PATH, not even a login shell's, nor in /opt/slurm/bin.",
                    "Name their folder with `attach --slurm-bin DIR`, or in the cluster's setting slurm_bin.", Error::Kind::Refused);
    }
    if (const auto learned = findPart(head, mark, "environment")) {
        m_loginEnvironment = "export " + shellCommand(QString::fromUtf8(learned->out).split('\n', Qt::SkipEmptyParts)).toUtf8() + '\n';
    }
    return std::move(output.out);
}

SharedSnapshot Slurm::snapshot(const Progress& progress, Sections sections)
{
    const QByteArray mark = newMark();
    QByteArrayList steps{"part clock date +%s"};
    for (const auto& [section, step] : {std::pair<Section, QByteArray>{Section::Nodes, "part nodes scontrol -a -d show node"},
                                        {Section::Partitions, "part partitions scontrol -a show partition"},
                                        {Section::Jobs, "part jobs squeue -a -h -o '" + jobFormat(mark.sliced(1)) + '\''},
                                        {Section::Reservations, "part reservations scontrol show reservation"}}) {
        if (sections.testFlag(section)) {
            steps << step;
        }
    }
    // The first failure ends it, so a controller that is down is asked once.
    return readSnapshot(ask(steps.join(" && "), mark, progress), mark, sections);
}

QString Slurm::perform(const QStringList& words, const Progress& progress)
{
    const QByteArray mark = newMark();
    // sudo has a PATH of its own, so it is given the program's.
    const qsizetype program = words.first() == "sudo" ? 2 : 0;
    const QString line = shellCommand(words.first(program)) + " \"$(command -v " + shellQuote(words[program]) + ")\" " +
                         shellCommand(words.sliced(program + 1));
    const QByteArray answer = ask("part result " + line.toUtf8(), mark, progress);
    const Part result = requirePart(answer, mark, "result");
    // scancel and scontrol report some failures and still exit with 0.
    if (result.status != 0 || result.errors.contains("error", Qt::CaseInsensitive)) {
        throw failureOf(result);
    }
    return QString::fromUtf8(result.out);
}

SharedSnapshot readSnapshot(QByteArray answer, const QByteArray& mark, Sections sections)
{
    const auto snapshot = std::make_shared<Snapshot>();
    answer.squeeze();
    snapshot->text = std::move(answer);
    const auto text = [&](Section section, const QByteArray& name) -> QByteArrayView {
        if (!sections.testFlag(section)) {
            return {};
        }
        const Part part = requirePart(snapshot->text, mark, name);
        if (part.status != 0 && part.errors.contains("ermission")) {
            snapshot->denied[name] = part.errors;
            return {};
        }
        if (part.status != 0) {
            throw failureOf(part);
        }
        return part.out;
    };
    snapshot->clusterTime = QDateTime::fromSecsSinceEpoch(requirePart(snapshot->text, mark, "clock").out.trimmed().toUInt(), Qt::UTC);
    snapshot->nodes = parseNodes(text(Section::Nodes, "nodes"));
    snapshot->partitions = parsePartitions(text(Section::Partitions, "partitions"));
    snapshot->jobs = parseJobs(text(Section::Jobs, "jobs"), mark.sliced(1));
    snapshot->reservations = parseReservations(text(Section::Reservations, "reservations"));
    snapshot->tally();
    return snapshot;
}

} // namespace hpcdeck
