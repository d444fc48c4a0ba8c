#include "services/slurm/queries/shares.h"

#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "services/slurm/policy/policy.h"

namespace hpcdeck::tables {
namespace {

using slurm::queries::Share;

Field<Share> fractionOfShare(const QString& name, const QString& title, std::optional<double> Share::*member)
{
    return {name, title, [member](const Share& share) { return percentCell(share.*member); },
            [member](const Share& share) { return orNull(share.*member); }};
}

SharedTable sharesTable(const slurm::SharedSnapshot& snapshot)
{
    const auto indented = [](const Share& share) {
        const QString name = share.user.isEmpty() ? share.account : share.user;
        const QString partition = share.partition.isEmpty() ? QString() : " in " + share.partition;
        return Cell{.text = name + partition,
                    .forPeople = QString(2 * qsizetype(share.depth), u'\u00a0') + name + partition};
    };
    const auto hours = [](const Share& share) { return Cell::number(share.usedSeconds / 3600); };
    const auto fairShare = [](const Share& share) {
        return share.fairShare ? Cell{QString::number(*share.fairShare, 'f', 3), *share.fairShare}
                               : Cell::none();
    };
    auto shape = shapeOf<Share>({
        {"account", "Account or user", indented,
         [](const Share& share) { return QJsonValue(share.account); }},
        {"user", "Kind", [](const Share& share) { return Cell{share.user.isEmpty() ? "account" : "user"}; },
         [](const Share& share) { return orNull(share.user); }},
        textField("parent", "In", &Share::parent),
        textField("shares", "Shares", &Share::shares),
        fractionOfShare("entitled", "Entitled to", &Share::entitled),
        fractionOfShare("used", "Has used", &Share::used),
        {"used_seconds", "Recent CPU hours", hours,
         [](const Share& share) { return QJsonValue(share.usedSeconds); }},
        {"fair_share", "Fair share", fairShare, [](const Share& share) { return orNull(share.fairShare); }},
    });
    shape.key = [](const Share& share) {
        return slurm::associationName(share.account, share.user, share.partition);
    };
    const QList<Share> shares = snapshot->rows(slurm::queries::shares());
    shape.facets = {{"account",
                     [parents = slurm::queries::parentsIn(shares)](const Share& share) {
                         return slurm::queries::withAccountsAbove(share.account, parents);
                     }},
                    {"user", [](const Share& share) { return QStringList(share.user); }}};
    shape.links = [](const Share& share) {
        const QString filter =
            "account:" + share.account + (share.user.isEmpty() ? QString() : " user:" + share.user);
        return QList<Link>{{.title = "Show its jobs", .view = "jobs", .filter = filter},
                           {.title = "Show its ended jobs", .view = "history", .filter = filter}};
    };
    return makeTable(shares, shape);
}

} // namespace

TableSpec sharesSpec()
{
    return {
        .name = "shares",
        .noun = "association",
        .summary = "The tree of accounts and users, with their fair share",
        .filterExample = "account:physics",
        .whenEmpty = "Slurm has no accounts here, as this cluster keeps no accounting.",
        .queries = {&slurm::queries::shares()},
        .fromSnapshot = sharesTable,
        .actions = &slurm::associationActions(),
    };
}

} // namespace hpcdeck::tables
