#include "services/slurm/policy/association_commands.h"

namespace hpcdeck::slurm {
namespace {

enum class Step { AddAccounts, AddUsers, Modify, DeleteUsers, DeleteAccounts };

// Gathers the names that get the same command.
class Steps {
public:
    void add(Step step, const QStringList& verb, const QString& name, const QStringList& rest)
    {
        QStringList& names = m_names[{step, verb, rest}];
        if (!names.contains(name)) {
            names << name;
        }
    }

    QList<QStringList> commands() const
    {
        constexpr qsizetype namesPerCommand = 500;
        QList<QStringList> all;
        for (const auto& [command, names] : m_names) {
            const auto& [step, verb, rest] = command;
            for (const QStringList& batch : inBatches(names, namesPerCommand)) {
                all << QStringList{"sacctmgr", "-i"} + verb + QStringList("name=" + batch.join(',')) + rest;
            }
        }
        return all;
    }

private:
    std::map<std::tuple<Step, QStringList, QStringList>, QStringList> m_names;
};

// Each list is sorted.
QHash<QString, QStringList> accountsByUser(const States& associations)
{
    QStringList names = associations.keys();
    names.sort();
    QHash<QString, QStringList> accounts;
    for (const QString& name : std::as_const(names)) {
        if (const QString user = userOf(name); !user.isEmpty()) {
            accounts[user] << accountOf(name);
        }
    }
    return accounts;
}

// What tells a user's association from their others.
QStringList placeOf(const QString& association, bool isNew, const Policy& policy)
{
    if (userOf(association).isEmpty()) {
        return {};
    }
    QStringList words{"account=" + accountOf(association)};
    const auto isInPartition = [prefix = association + '/'](const QString& other) {
        return other.startsWith(prefix);
    };
    if (!partitionOf(association).isEmpty()) {
        words << "partition=" + partitionOf(association);
    } else if (!isNew &&
               std::any_of(policy.associations.keyBegin(), policy.associations.keyEnd(), isInPartition)) {
        words << "partition=\"\"";
    }
    return words;
}

} // namespace

QMap<QString, QString> newDefaultAccounts(const Edits& edits, const Policy& policy)
{
    QHash<QString, QString> present;
    for (auto it = policy.associations.begin(); it != policy.associations.end(); ++it) {
        present[userOf(it.key())] = it->value("DefaultAccount").toString();
    }
    const QHash<QString, QStringList> accounts = accountsByUser(statesAfter(edits, policy.associations));

    QMap<QString, QString> wanted;
    for (const Restoration& edit : edits) {
        const QString user = userOf(edit.target);
        if (const QJsonValue named = edit.wanted["DefaultAccount"]; named.isString()) {
            wanted[user] = named.toString();
        } else if (removes(edit) && accounts.contains(user) && !wanted.contains(user) &&
                   !accounts[user].contains(present.value(user))) {
            wanted[user] = accounts[user].first();
        }
    }
    // The only account of a new user becomes their default by itself.
    wanted.removeIf([&](QMap<QString, QString>::iterator one) {
        const bool isNew = !present.contains(one.key());
        return isNew ? accounts.value(one.key()).size() == 1 : one.value() == present[one.key()];
    });
    return wanted;
}

QList<QStringList> associationCommands(const Edits& edits, const Policy& policy)
{
    QList<PolicyKey> ownKeys = associationKeys();
    QList<PolicyKey> recordKeys = ownKeys;
    ownKeys.removeIf(std::mem_fn(&PolicyKey::isOfRecord));
    recordKeys.removeIf(
        [](const PolicyKey& key) { return !key.isOfRecord || key.name == u"DefaultAccount"; });
    // Without it, sacctmgr acts on every cluster of the database.
    const QStringList here = policy.sharesDatabase ? QStringList("cluster=" + policy.cluster) : QStringList();
    const QHash<QString, QStringList> accountsLeft = accountsByUser(statesAfter(edits, policy.associations));

    Steps steps;
    for (const Restoration& edit : edits) {
        const QString user = userOf(edit.target);
        const QString kind = user.isEmpty() ? "account" : "user";
        const QString name = user.isEmpty() ? edit.target : user;
        const QStringList place = placeOf(edit.target, adds(edit), policy) + here;
        if (removes(edit)) {
            // sacctmgr deletes a user's default association only together with the user.
            const bool isLast = !user.isEmpty() && !accountsLeft.contains(user);
            steps.add(user.isEmpty() ? Step::DeleteAccounts : Step::DeleteUsers, {"delete", kind, "where"},
                      name, isLast ? here : place);
            continue;
        }
        const QStringList own = assignmentsOf(edit.wanted, ownKeys);
        if (adds(edit)) {
            steps.add(user.isEmpty() ? Step::AddAccounts : Step::AddUsers, {"add", kind}, name, place + own);
        } else if (!own.isEmpty()) {
            steps.add(Step::Modify, {"modify", kind, "where"}, name, place + QStringList("set") + own);
        }
        if (const QStringList ofRecord = assignmentsOf(edit.wanted, recordKeys); !ofRecord.isEmpty()) {
            steps.add(Step::Modify, {"modify", kind, "where"}, name, QStringList("set") + ofRecord);
        }
    }
    const QMap<QString, QString> defaults = newDefaultAccounts(edits, policy);
    for (auto it = defaults.begin(); it != defaults.end(); ++it) {
        steps.add(Step::Modify, {"modify", "user", "where"}, it.key(),
                  here + QStringList{"set", "DefaultAccount=" + it.value()});
    }
    return steps.commands();
}

Edits editsToEnrol(const QStringList& associations, const Policy& policy)
{
    QStringList names;
    for (const QString& association : associations) {
        names << accountOf(association) << association;
    }
    names.removeDuplicates();
    Edits edits;
    for (const QString& name : std::as_const(names)) {
        if (!policy.associations.contains(name)) {
            edits << Restoration{name, {}, {{"exists", true}}};
        }
    }
    return edits;
}

} // namespace hpcdeck::slurm
