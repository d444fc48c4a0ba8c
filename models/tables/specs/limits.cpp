#include "services/slurm/queries/limits.h"

#include "models/tables/registry.h"
#include "services/core/text.h"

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
        {.key = [](const Limit& limit) { return limit.owner() + ' ' + limit.name + ' ' + limit.resource; },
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
    };
}

} // namespace hpcdeck::tables
