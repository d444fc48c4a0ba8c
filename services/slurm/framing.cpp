#include "services/slurm/framing.h"

#include <QRandomGenerator>

#include <cstring>

namespace hpcdeck::slurm {
namespace {

// Qt's own search crawls through a long queue, where each line has the mark's letters many times.
qsizetype find(const QByteArray& text, const QByteArray& wanted, qsizetype from)
{
    const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
    return found == nullptr ? -1 : static_cast<const char*>(found) - text.data();
}

} // namespace

bool Part::isHidden() const
{
    return status != 0 && errors.contains("Access/permission denied");
}

bool Part::timedOut() const
{
    return status == 124 || status == 137 || errors.contains("timed out");
}

Error Part::failure() const
{
    const QByteArrayView lastOutput = out.last(std::min<qsizetype>(500, out.size()));
    const QString said = errors.isEmpty() ? QString::fromUtf8(lastOutput) : errors.right(1000);
    if (timedOut()) {
        return Error("The Slurm controller does not answer.", "It did not reply within the time limit.",
                     "Check whether slurmctld hangs or is overloaded, with `scontrol ping`, `sdiag` and its "
                     "log.")
            .about(Error::Topic::Controller);
    }
    if (said.contains("Unable to contact slurm controller")) {
        return Error("The Slurm controller is down.", said,
                     "Start slurmctld on the controller, and see its log for why it stopped.")
            .about(Error::Topic::Controller);
    }
    if (said.contains("Sending PersistInit msg")) {
        return Error("Slurm's accounting database does not answer.", said,
                     "Check that slurmdbd and its database are running, with `sacctmgr show cluster`.")
            .about(Error::Topic::Accounting);
    }
    if (said.contains("munge", Qt::CaseInsensitive) || said.contains("authentication")) {
        return {"Slurm cannot authenticate this login.", said,
                "Check that munge runs on this host and the controller, with one key, and that this account "
                "can reach its socket."};
    }
    if (said.startsWith("sudo:")) {
        return {"sudo refused the command.", said,
                "Allow it without a password, or set this cluster's actions to direct."};
    }
    if (said.contains("Access/permission denied") || said.contains("Invalid user id") ||
        said.contains("Only admins")) {
        return {"Slurm refused the command.", said,
                "This account may not do that. Use an operator's account, or set this cluster's actions to "
                "sudo."};
    }
    if (said.contains("Permission denied")) {
        return {"Slurm's commands cannot run for this account.", said,
                "Let the account read or run the file that is named."};
    }
    if (said.contains("slurm_load_jobs error: Invalid job id")) {
        return Error("Slurm has no such job.", said, "See the list of jobs.").about(Error::Topic::UnknownJob);
    }
    if (said.contains("--cluster") || said.contains("SLURM_CLUSTERS")) {
        return {"Slurm cannot reach the cluster that is named.", said,
                "Check that slurmdbd runs, and this cluster's setting slurm_cluster."};
    }
    const QString why = said.isEmpty() ? QString("It ended with code %1.").arg(status) : said;
    return {"Slurm refused the command.", why, "Correct what it names, and try again."};
}

QByteArray newMark()
{
    // squeue would read a separator's first digits as a column's width.
    return "~m" + QByteArray::number(QRandomGenerator::system()->generate64() >> 12, 36) + '~';
}

QByteArray separatorOf(const QByteArray& mark)
{
    return mark.sliced(1);
}

std::optional<Part> findPart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name)
{
    const QByteArray line = '\n' + mark;
    const qsizetype opening = find(answer, line + ' ' + name + '\n', 0);
    if (opening < 0) {
        return std::nullopt;
    }
    const qsizetype start = opening + line.size() + name.size() + 2;
    const qsizetype end = find(answer, line + ' ', start);
    const qsizetype closing = end < 0 ? -1 : find(answer, line + '\n', end);
    if (closing < 0) {
        return std::nullopt;
    }
    const QString rest = QString::fromUtf8(answer.sliced(end + line.size(), closing - end - line.size()));
    return Part{QByteArrayView(answer).sliced(start, end - start), rest.section('\n', 0, 0).toInt(),
                rest.section('\n', 1).trimmed()};
}

Part requirePart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name)
{
    std::optional<Part> part = findPart(answer, mark, name);
    if (!part) {
        throw Error("Slurm's answer cannot be read.", "It is cut off before the end of the " + name + '.',
                    "The next refresh tries again.");
    }
    return *part;
}

} // namespace hpcdeck::slurm
