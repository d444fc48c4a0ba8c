#include "services/slurm/queries/limits.h"

#include "models/actions/slurm_tasks.h"
#include "models/tables/registry.h"
#include "services/core/text.h"
#include "services/slurm/policy/policy.h"

namespace hpcdeck::tables {
namespace {

using slurm::queries::Limit;

Cell limitUse(const Limit& limit)
{
    if (!limit.used) {
        return Cell::none();
    }
    const std::optional<double> share = limit.most ? std::optional(limit.fullness()) : std::nullopt;
    return {limit.amount(*limit.used), share.value_or(0), share >= 1 ? Tone::Warning : Tone::Plain, share};
}

QJsonObject limitJson(const Limit& limit)
{
    return {{"qos", orNull(limit.qos)},    {"account", orNull(limit.account)},
            {"user", orNull(limit.user)},  {"partition", orNull(limit.partition)},
            {"name", limit.name},          {"resource", orNull(limit.resource)},
            {"limit", orNull(limit.most)}, {"used", orNull(limit.used)},
            {"enforced", limit.isEnforced}};
}

// It starts with the noun and the target of the actions that change the limit.
QString keyOfLimit(const Limit& limit)
{
    const QString owner = limit.qos.isEmpty()
                              ? "assoc|" + slurm::associationName(limit.account, limit.user, limit.partition)
                              : "qos|" + limit.qos;
    return QStringList{owner, limit.account, limit.user, limit.name, limit.resource}.join('|');
}

RowTask taskOnOwner(const QString& label, const QString& verb, const QString& summary, const QString& key)
{
    const auto start = [verb](fleet::Fleet& fleet, const QString& cluster, const QStringList& rows) {
        const slurm::ActionSet& set = slurm::actionSetOf(rows.first().section('|', 0, 0));
        return actions::act(fleet, cluster, set, *set.find(verb), {rows.first().section('|', 1, 1)});
    };
    return {label, summary, key, start, RowTask::Rows::One, verb == u"remove"};
}

QList<RowTask> tasksOnLimits()
{
    const auto addQos = [](fleet::Fleet& fleet, const QString& cluster, const QStringList&) {
        return actions::act(fleet, cluster, slurm::qosActions(), *slurm::qosActions().find("add"), {});
    };
    return {{"add a QOS", "Add a QOS with limits of its own", "a", addQos, RowTask::Rows::None},
            taskOnOwner("edit", "set", "Change the limits of its QOS, account or user", "E"),
            taskOnOwner("remove its owner", "remove", "Remove the QOS or the association that has this limit",
                        "D")};
}

SharedTable limitsTable(const slurm::SharedSnapshot& snapshot)
{
    const auto facet = [](QString Limit::*member) {
        return [member](const Limit& limit) { return QStringList(limit.*member); };
    };
    const auto most = [](const Limit& limit) {
        return limit.most ? Cell{limit.amount(*limit.most), *limit.most} : Cell{"none", 1e18};
    };
    const auto percent = [](const Limit& limit) {
        return limit.most && limit.used ? std::optional(limit.fullness() * 100) : std::nullopt;
    };
    const auto enforced = [](const Limit& limit) {
        if (!limit.most) {
            return Cell::none();
        }
        return limit.isEnforced ? Cell{"yes"} : Cell::state("no", Tone::Warning);
    };
    const slurm::queries::Limits limits = snapshot->rows(slurm::queries::limits()).value(0);
    const auto accounts = [parents = limits.parents](const Limit& limit) {
        return slurm::queries::withAccountsAbove(limit.account, parents);
    };
    return makeTable<Limit>(
        limits.limits,
        {.key = [](const Limit& limit) { return keyOfLimit(limit); },
         .columns = {{"Of", [](const Limit& limit) { return Cell{limit.owner()}; }},
                     {"On", [](const Limit& limit) { return Cell{limit.subject()}; }},
                     {"Used", limitUse},
                     {"Limit", most},
                     {"Slurm's name", [](const Limit& limit) { return Cell{limit.name}; }},
                     {"Enforced", enforced}},
         .json = limitJson,
         .facets = {{"qos", facet(&Limit::qos)}, {"account", accounts}, {"user", facet(&Limit::user)}},
         .amounts = {{"full", {percent}}}});
}

QString limitsCaveat(const slurm::Snapshot& snapshot)
{
    return snapshot.rows(slurm::queries::limits()).value(0).lacksUnusedLimits
               ? "The accounting database does not answer, so a QOS's limits on each user and account are "
                 "listed only for those that have jobs."
               : QString();
}

} // namespace

TableSpec limitsSpec()
{
    return {
        .name = "limits",
        .noun = "limit",
        .summary = "The limits of each QOS, account and user, with their use",
        .filterExample = "qos:normal",
        .whenEmpty = "Slurm has no QOS or accounts here, as this cluster keeps no accounting.",
        .readyFilters = {{"Limits that are nearly reached", "full>=80"}},
        .queries = {&slurm::queries::limits()},
        .fromSnapshot = limitsTable,
        .caveat = limitsCaveat,
        .tasks = tasksOnLimits(),
    };
}

} // namespace hpcdeck::tables
