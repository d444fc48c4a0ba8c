#include "services/jobs/wait.h"

#include "services/jobs/story.h"
#include "services/slurm/waiting.h"

#include <QRegularExpression>

namespace hpcdeck::jobs {
namespace {

using slurm::queries::Limit;

bool couldStart(const QString& reason, qint64 priority)
{
    return priority > 0 && !reason.startsWith("Dependency") && reason != u"BeginTime";
}

// "AssocGrpCPUMinutesLimit" is about GrpTRESMins.
QString limitNameIn(const QString& reason)
{
    const auto has = [&](const char* part) { return reason.contains(QLatin1String(part)); };
    const QString per = has("PerUser") ? "PU" : has("PerAccount") ? "PA" : "";
    const QString kind = has("Grp") ? "Grp" : "Max";
    if (has("Submit") || has("Jobs")) {
        return kind + (has("Submit") ? "SubmitJobs" : "Jobs") + per;
    }
    if (has("Wall")) {
        return has("Grp") ? "GrpWall" : "MaxWallPJ";
    }
    if (reason.startsWith("QOSMin")) {
        return "MinTRESPJ";
    }
    const QString counted = has("RunMin") ? "TRESRunMins" : has("Minutes") ? "TRESMins" : "TRES";
    return kind + counted + (has("PerJob") ? "PJ" : has("PerNode") ? "PN" : per);
}

// How the names of those resources start. Empty for any.
QString resourceIn(const QString& reason)
{
    static const QList<std::pair<QString, QString>> words{
        {"Cpu", "cpu"},       {"CPU", "cpu"},          {"Mem", "mem"},
        {"GRES", "gres/"},    {"License", "license/"}, {"Billing", "billing"},
        {"Energy", "energy"}, {"BB", "bb/"},           {"Node", "node"}};
    const QString counted = reason.section("Per", 0, 0);
    for (const auto& [word, resource] : words) {
        if (counted.contains(word)) {
            return resource;
        }
    }
    return {};
}

bool appliesTo(const Limit& limit, const slurm::Remembered& job, const FromController& controller)
{
    const slurm::Run& run = job.run;
    if (!limit.user.isEmpty() && limit.user != run.user) {
        return false;
    }
    if (!limit.qos.isEmpty()) {
        const bool isItsQos = limit.qos == run.qos || limit.qos == controller.partitionQos;
        return isItsQos && (limit.account.isEmpty() || limit.account == run.account);
    }
    if (!limit.user.isEmpty()) {
        return limit.account == run.account &&
               (limit.partition.isEmpty() || run.partition.split(',').contains(limit.partition));
    }
    // Only a group's limit counts for all below it. The others are handed down to each user.
    QStringList above{run.account};
    while (controller.limits.parents.contains(above.last()) && above.size() < 100) {
        above << controller.limits.parents[above.last()];
    }
    return limit.name.startsWith("Grp") && above.contains(limit.account);
}

} // namespace

std::optional<PlaceInQueue> placeOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    if (!couldStart(job.reason, job.priority)) {
        return std::nullopt;
    }
    PlaceInQueue place{.partition = job.run.partition.section(',', 0, 0), .place = 1, .waiting = 1};
    const qint64 number = job.run.id.section('_', 0, 0).toLongLong();
    for (const slurm::Job& other : snapshot.jobs) {
        if (!other.isPending() || other.id == job.run.id || !couldStart(other.reason, other.priority) ||
            !other.partition.split(',').contains(place.partition)) {
            continue;
        }
        place.waiting += other.tasks;
        const bool isAhead = other.priority != job.priority
                                 ? other.priority > job.priority
                                 : other.id.section('_', 0, 0).toLongLong() < number;
        if (isAhead) {
            place.place += other.tasks;
            place.cpusAhead += other.tasks * other.cpus;
        }
    }
    return place;
}

QList<Limit> limitsHitBy(const slurm::Remembered& job, const FromController& controller)
{
    const QString name = limitNameIn(job.reason);
    const QString resource = resourceIn(job.reason);
    QList<Limit> limits = controller.limits.limits;
    limits.removeIf([&](const Limit& limit) {
        return limit.name != name || !limit.most || !limit.resource.startsWith(resource) ||
               !appliesTo(limit, job, controller);
    });
    std::stable_sort(limits.begin(), limits.end(),
                     [](const Limit& a, const Limit& b) { return a.fullness() > b.fullness(); });
    return limits;
}

const slurm::Reservation* reservationOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    const slurm::Reservation* soonest = nullptr;
    for (const slurm::Reservation& one : snapshot.reservations) {
        const bool isInTheWay =
            job.reservation.isEmpty() && job.reason.contains("maintenance") && one.flags.contains("MAINT");
        if ((one.name == job.reservation || isInTheWay) &&
            (soonest == nullptr || one.start < soonest->start)) {
            soonest = &one;
        }
    }
    return soonest;
}

// "afterok:12(unfulfilled),afterany:13_*(failed)"
QList<Dependency> dependenciesOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    constexpr qsizetype mostListed = 10;
    static const QRegularExpression term(R"((after\w*):(\d+(?:_\d+)?)[^,?(]*(?:\((\w+)\))?)");
    static const QHash<QString, QString> conditions{{"after", "to start"},
                                                    {"afterok", "to end well"},
                                                    {"afternotok", "to fail"},
                                                    {"aftercorr", "to end well, task by task"}};
    QList<Dependency> all;
    for (const QRegularExpressionMatch& match : term.globalMatch(job.dependency)) {
        const QString id = match.captured(2);
        const auto other =
            std::find_if(snapshot.jobs.begin(), snapshot.jobs.end(), [&](const slurm::Job& one) {
                return one.id.startsWith(id) && (one.id.size() == id.size() || one.id[id.size()] == '_');
            });
        const QString standing =
            other != snapshot.jobs.end() ? "is " + stateInWords(other->state) : "has ended";
        all << Dependency{id, conditions.value(match.captured(1), "to end"),
                          match.captured(3) == "failed" ? "has ended the other way" : standing};
        if (all.size() == mostListed) {
            break;
        }
    }
    return all;
}

QString reasonInWords(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    const slurm::Job queued{.id = job.run.id,
                            .state = job.run.state,
                            .partition = job.run.partition,
                            .reason = job.reason,
                            .dependency = job.dependency,
                            .timeLimit = spanInWords(job.run.limit),
                            .nodes = job.run.nodes,
                            .cpus = job.run.cpus,
                            .submitted = QDateTime::fromSecsSinceEpoch(job.run.submitted)};
    return slurm::whyWaiting(queued, snapshot).text;
}

} // namespace hpcdeck::jobs
