#include "services/slurm/queries/shares.h"

#include "services/slurm/values.h"

namespace hpcdeck::slurm::queries {
namespace {

// Unlike squeue, it does not read SLURM_CLUSTERS.
constexpr auto sharesScript = R"sh(
exec sshare ${SLURM_CLUSTERS:+-M "$SLURM_CLUSTERS"} "$@" -m -n -P \
  -o Account,User,Partition,RawShares,NormShares,RawUsage,EffectvUsage,FairShare
)sh";

// A blank before the account stands for each level of the tree:
//     root||||0.000000|812|1.000000|
//      main|||1|0.500000|812|1.000000|
//       main|ada||1|0.500000|812|1.000000|0.333333
QList<Share> parseShares(const Reply& reply)
{
    QList<Share> shares;
    QStringList accountsAbove;
    for (const QByteArray& line : reply.text.toByteArray().split('\n')) {
        const QByteArrayList fields = line.split('|');
        if (fields.size() != 8) {
            continue;
        }
        const auto number = [&](int index) { return numberOf<double>(viewOf(fields[index])); };
        const QByteArray account = fields[0].trimmed();
        accountsAbove.resize(std::min(fields[0].indexOf(account), accountsAbove.size()));
        shares << Share{.account = account,
                        .user = fields[1],
                        .partition = fields[2],
                        .parent = accountsAbove.isEmpty() ? QString() : accountsAbove.last(),
                        .depth = static_cast<int>(accountsAbove.size()),
                        .shares = fields[3],
                        .entitled = accountsAbove.isEmpty() ? std::nullopt : number(4),
                        .usedSeconds = fields[5].toLongLong(),
                        .used = number(6),
                        .fairShare = number(7)};
        accountsAbove << account;
    }
    return shares;
}

} // namespace

const QueryOf<Share>& shares()
{
    static const QueryOf<Share> query({.name = "shares",
                                       .program = "sh",
                                       .options = {"-c", sharesScript, "sh", "-a"},
                                       .pace = std::chrono::seconds(30)},
                                      parseShares);
    return query;
}

const QueryOf<Share>& accounts()
{
    static const QueryOf<Share> query({.name = "accounts",
                                       .program = "sh",
                                       .options = {"-c", sharesScript, "sh"},
                                       .pace = std::chrono::minutes(5)},
                                      parseShares);
    return query;
}

Parents parentsIn(const QList<Share>& shares)
{
    Parents parents;
    for (const Share& share : shares) {
        if (share.user.isEmpty() && !share.parent.isEmpty()) {
            parents[share.account] = share.parent;
        }
    }
    return parents;
}

QStringList withAccountsAbove(const QString& account, const Parents& parents)
{
    QStringList line{account};
    for (QString parent = parents.value(account); !parent.isEmpty() && !line.contains(parent);
         parent = parents.value(parent)) {
        line << parent;
    }
    return line;
}

} // namespace hpcdeck::slurm::queries
