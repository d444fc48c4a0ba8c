#include "services/slurm/actions.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck {
namespace {

void requireVerb(const QString& verb, const QStringList& verbs)
{
    if (!verbs.contains(verb)) {
        throw Error::input('"' + verb + "\" is not one of " + verbs.join(", ") + '.', {}, didYouMean(verb, verbs) + "Choose one of those.");
    }
}

QString capitalised(const QString& word)
{
    return word.first(1).toUpper() + word.sliced(1);
}

} // namespace

Action Action::onNodes(const QString& verb, const QStringList& nodes, const QString& reason)
{
    requireVerb(verb, {"drain", "down", "resume", "reboot"});
    // scontrol takes "ALL" for every node, and a leading dash for an option.
    const auto isSpecial = [](const QString& name) { return name.toUpper() == "ALL" || name.toUpper() == "ASAP" || name.startsWith('-'); };
    if (nodes.isEmpty() || std::any_of(nodes.begin(), nodes.end(), isSpecial)) {
        throw Error::input("That names no node.", {}, "Give a host list, such as n[01-04].");
    }
    if (needsReason(verb) && reason.trimmed().isEmpty()) {
        throw Error::input("Slurm wants a reason for that.", {}, "Say why, with --reason TEXT.", "reason");
    }
    const QString list = foldHostList(nodes);
    expandHostList(list);

    // scontrol strips one pair of double quotes from a reason, so one that starts or ends with its own is given a spare pair.
    const bool needsSpare = verb != "reboot" && (reason.startsWith('"') || reason.endsWith('"'));
    const QStringList because =
        reason.isEmpty() || verb == "resume" ? QStringList() : QStringList{"Reason=" + (needsSpare ? '"' + reason + '"' : reason)};
    const QString subject = nodes.size() == 1 ? list : counted(nodes.size(), "node");
    if (verb == "reboot") {
        return {"node reboot", "Reboot " + subject + " once idle",
                QStringList{"scontrol", "reboot", "ASAP", "NextState=RESUME"} + because << list};
    }
    return {"node " + verb, verb == "down" ? "Set " + subject + " down, ending the jobs there" : capitalised(verb) + ' ' + subject,
            QStringList{"scontrol", "update", "NodeName=" + list, "State=" + verb.toUpper()} + because};
}

Action Action::onPartition(const QString& partition, const QString& state)
{
    requireVerb(state, {"up", "down", "drain", "inactive"});
    return {"partition " + state,
            "Set partition " + partition + " to " + state.toUpper(),
            {"scontrol", "update", "PartitionName=" + partition, "State=" + state.toUpper()}};
}

Action Action::onJobs(const QString& verb, const QStringList& ids)
{
    requireVerb(verb, {"cancel", "hold", "release", "requeue"});
    static const QRegularExpression jobId(R"(\A\d+(\+\d+|_\d+|_\[[\d,:%-]+\])?\z)");
    static const QRegularExpression throttle(R"(%\d+)");
    QStringList bare;
    for (const QString& id : ids.isEmpty() ? QStringList{""} : ids) {
        if (!id.contains(jobId)) {
            throw Error::input('"' + id.left(60) + "\" is not a job id.", {}, "Write it like 12, 12_5, 12_[5-9] or 13+1.");
        }
        // squeue shows an array's limit in its id, but no command takes it back.
        bare << QString(id).remove(throttle);
    }
    return {"job " + verb, capitalised(verb) + ' ' + (ids.size() == 1 ? "job " + ids.first() : counted(ids.size(), "job")),
            verb == "cancel" ? QStringList{"scancel", "--verbose"} + bare : QStringList{"scontrol", verb, bare.join(',')}};
}

} // namespace hpcdeck
