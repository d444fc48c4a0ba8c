#include "services/slurm/policy/policy.h"

#include "services/slurm/policy/keys.h"

namespace hpcdeck::slurm {
namespace {

// sacctmgr takes a third of a second to connect, so its lists are asked for side by side. Each line starts
// with its kind, and is written in one piece. A database that hangs gets the words of one that is down.
constexpr auto policyScript = R"sh(
config=$(scontrol show config) || exit
printf '%s\n' "$config" | sed -n -E 's/^((ClusterName|AccountingStorage|Priority)[A-Za-z]*) *= /option|\1|/p'
case $config in *accounting_storage/slurmdbd*) ;; *) exit 0 ;; esac
cluster=$(printf '%s\n' "$config" | sed -n 's/^ClusterName *= //p')
show() {
  rows=$(timeout 20 sacctmgr -n -P show "$@")
  case $? in 0) ;; 124) echo 'Sending PersistInit msg: no answer within 20 s' >&2; exit 1 ;; *) exit 1 ;; esac
  printf '%s\n' "$rows" | awk -v kind="$1" '{ print kind "|" $0; fflush() }'
}
show cluster format=Cluster 2>/dev/null & others=$!
show qos "format=Name,Id,$2" 2>/dev/null & others="$others $!"
show user WithAssoc "cluster=$cluster" format=User,DefaultAccount,AdminLevel 2>/dev/null & others="$others $!"
show account format=Account,Organization,Description 2>/dev/null & others="$others $!"
show assoc WOPLimits "cluster=$cluster" "format=Account,User,Partition,$1"
for other in $others; do wait "$other" || exit; done
squeue -a -h -o 'job|%i|%q|%u|%t'
)sh";

QList<PolicyKey> keysOfAssociations()
{
    QList<PolicyKey> keys = associationKeys();
    keys.removeIf(std::mem_fn(&PolicyKey::isOfRecord));
    return keys;
}

QList<PolicyKey> keysOfRecords(PolicyKey::Owner owner)
{
    QList<PolicyKey> keys = associationKeys();
    keys.removeIf([&](const PolicyKey& key) { return !key.isOfRecord || key.owner != owner; });
    return keys;
}

QString formatOf(const QList<PolicyKey>& keys)
{
    QStringList names;
    std::ranges::transform(keys, std::back_inserter(names), &PolicyKey::name);
    return names.join(',');
}

void addFields(QJsonObject& state, const QList<PolicyKey>& keys, const QStringList& values)
{
    for (qsizetype index = 0; index < std::min(keys.size(), values.size()); ++index) {
        if (values[index].isEmpty()) {
            continue;
        }
        const QJsonObject fields = keys[index].fieldsShownAs(values[index]);
        for (auto it = fields.begin(); it != fields.end(); ++it) {
            state[it.key()] = it.value();
        }
    }
}

// The database lists an association's QOS by their ids, with a sign where that changes its parent's list.
QString withQosNames(const QString& ids, const QHash<QString, QString>& names)
{
    QStringList items;
    for (const QString& item : ids.split(',', Qt::SkipEmptyParts)) {
        const qsizetype sign = item.front().isDigit() ? 0 : 1;
        if (names.contains(item.sliced(sign))) {
            items << item.first(sign) + names[item.sliced(sign)];
        }
    }
    items.sort();
    return items.join(',');
}

QList<Policy> parsePolicy(const Reply& reply)
{
    QHash<QString, QList<QStringList>> rows;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n')) {
        QStringList fields = line.split('|');
        if (const QString kind = fields.takeFirst(); !fields.value(0).isEmpty()) {
            rows[kind] << fields;
        }
    }

    Policy policy{.sharesDatabase = rows["cluster"].size() != 1};
    for (const QStringList& row : rows["option"]) {
        policy.options[row.first()] = row.value(1);
    }
    policy.cluster = policy.options.value("ClusterName");
    policy.hasAccounting = policy.options.value("AccountingStorageType").endsWith("slurmdbd");
    for (const QStringList& row : rows["job"]) {
        policy.jobs[row.first()] = {row.value(1), row.value(2), row.value(3) == u"PD"};
    }
    QHash<QString, QString> qosNames;
    for (const QStringList& row : rows["qos"]) {
        qosNames[row.value(1)] = row.first();
        addFields(policy.qos[row.first()] = {{"exists", true}}, qosKeys(), row.mid(2));
    }

    States users;
    States accounts;
    const QList<PolicyKey> ofUsers = keysOfRecords(PolicyKey::Owner::User);
    const QList<PolicyKey> ofAccounts = keysOfRecords(PolicyKey::Owner::Account);
    for (const QStringList& row : rows["user"]) {
        addFields(users[row.first()], ofUsers, row.mid(1));
    }
    for (const QStringList& row : rows["account"]) {
        addFields(accounts[row.first()], ofAccounts, row.mid(1));
    }
    const QList<PolicyKey> keys = keysOfAssociations();
    for (const QStringList& row : rows["assoc"]) {
        const QString user = row.value(1);
        QJsonObject state = user.isEmpty() ? accounts.value(row.first()) : users.value(user);
        state["exists"] = true;
        addFields(state, keys, row.mid(3));
        if (const QString allowed = withQosNames(state.take("QOS").toString(), qosNames);
            !allowed.isEmpty()) {
            state["QOS"] = allowed;
        }
        if (!user.isEmpty()) {
            state.remove("Parent");
        }
        policy.associations[associationName(row.first(), user, row.value(2))] = state;
    }
    return {policy};
}

} // namespace

QString associationName(const QString& account, const QString& user, const QString& partition)
{
    QStringList parts{account, user, partition};
    parts.removeAll(QString());
    return parts.join('/');
}

QStringList Policy::chainOf(const QString& association) const
{
    QStringList chain{association};
    QString next = userOf(association).isEmpty() ? associations.value(association).value("Parent").toString()
                                                 : accountOf(association);
    while (!next.isEmpty() && !chain.contains(next)) {
        chain << next;
        next = associations.value(next).value("Parent").toString();
    }
    return chain;
}

QString Policy::sourceOf(const QString& association, const QString& field) const
{
    for (const QString& name : chainOf(association)) {
        if (associations.value(name).contains(field)) {
            return name;
        }
    }
    return {};
}

QStringList Policy::qosOf(const QString& association) const
{
    QStringList allowed;
    QStringList fromRoot = chainOf(association);
    std::ranges::reverse(fromRoot);
    for (const QString& name : std::as_const(fromRoot)) {
        const QStringList own =
            associations.value(name).value("QOS").toString().split(',', Qt::SkipEmptyParts);
        if (!own.isEmpty() && !own.first().startsWith('+') && !own.first().startsWith('-')) {
            allowed = own;
            continue;
        }
        for (const QString& change : own) {
            allowed.removeAll(change.sliced(1));
            if (change.startsWith('+')) {
                allowed << change.sliced(1);
            }
        }
    }
    allowed.sort();
    return allowed;
}

QStringList Policy::accounts() const
{
    QStringList names = associations.keys();
    names.removeIf([](const QString& name) { return name.contains('/'); });
    names.sort();
    return names;
}

QStringList Policy::associationsOfUser(const QString& user) const
{
    QStringList names;
    const QString tail = '/' + user;
    for (auto it = associations.keyBegin(); it != associations.keyEnd(); ++it) {
        if (it->contains(tail) && userOf(*it) == user) {
            names << *it;
        }
    }
    names.sort();
    return names;
}

QString Policy::defaultAssociationOf(const QString& user) const
{
    const QStringList own = associationsOfUser(user);
    const QString usual = associations.value(own.value(0)).value("DefaultAccount").toString() + '/' + user;
    return own.contains(usual) ? usual : own.value(0);
}

const QueryOf<Policy>& queries::policy()
{
    static const QueryOf<Policy> query(
        {.name = "policy",
         .program = "sh",
         .options =
             {"-c", policyScript, "sh",
              formatOf(keysOfAssociations()).replace("Parent", "ParentName").replace(",QOS,", ",QOSRaw,"),
              formatOf(qosKeys())}},
        parsePolicy);
    return query;
}

std::optional<Policy> policyIn(const Snapshot& snapshot)
{
    if (!snapshot.results.contains(&queries::policy())) {
        return std::nullopt;
    }
    if (const std::optional<Error> failure = snapshot.failureOf(queries::policy())) {
        failure->raise();
    }
    Policy policy = snapshot.rows(queries::policy()).value(0);
    if (!policy.hasAccounting) {
        throw Error::input("This cluster keeps no accounting, so it has no accounts or QOS.", {},
                           "On a cluster that hpcdeck made, change its input accounting to true. Elsewhere, "
                           "set up slurmdbd.");
    }
    return policy;
}

Policy readPolicy(Slurm& slurm)
{
    Progress toItsEnd;
    return policyIn(*slurm.snapshot(toItsEnd, {&queries::policy()})).value_or(Policy());
}

} // namespace hpcdeck::slurm
