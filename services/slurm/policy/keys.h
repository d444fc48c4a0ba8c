#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// One thing that sacctmgr can set. In a state it is the field of its name, or for a list of resources one
// field for each, such as "GrpTRES/cpu". A field that has its default is left out.
struct PolicyKey {
    enum class Type { Count, Time, Resources, Share, Factor, Name, Names, Text };
    // Whose jobs a limit counts together.
    enum class Scope { NoLimit, All, EachAccount, EachUser, EachJob };
    // What it counts of them.
    enum class Measure {
        Other,
        RunningJobs,
        QueuedJobs,
        Resources,
        ResourcesOnNode,
        TimeLimit,
        Minutes,
        Budget
    };
    enum class Owner { Any, Account, User };

    QString name;
    Type type = Type::Count;
    QString label; // Only those that a form offers have one.
    QString help;
    Scope scope = Scope::NoLimit;
    Measure measure = Measure::Other;
    QStringList otherNames;
    QString fallback; // Its default, where sacctmgr shows one.
    Owner owner = Owner::Any;
    bool isOfRecord = false; // It belongs to the account or the user, and not to one of their associations.
    QString weight;          // The option of slurm.conf without which it has no effect on priorities.
    QString overriddenBy;    // The key of a job's QOS that applies in its place.

    // As the input of an action.
    QString inputName() const;
    ActionInput input() const;
    bool hasField(const QString& field) const { return field.section('/', 0, 0) == name; }

    // From a value as sacctmgr shows it.
    QJsonObject fieldsShownAs(const QString& shown) const;
    // From a value as an operator types it; null for a field that goes back to its default. Throws where it
    // cannot be read.
    QJsonObject fieldsTypedAs(const QString& typed, const QJsonObject& now) const;
    // Its value in that state, as it can be typed.
    QString textIn(const QJsonObject& state) const;
    // The same for a sentence.
    QString wordsFor(const QJsonObject& state) const;
    // "GrpTRES=cpu=8,mem=-1". Empty where none of the fields is its own.
    QString assignmentOf(const QJsonObject& fields) const;
};

const QList<PolicyKey>& associationKeys();
const QList<PolicyKey>& qosKeys();

// The fields that the values of an action's inputs ask for.
QJsonObject fieldsTyped(const QList<PolicyKey>& keys, const ActionValues& values, const QJsonObject& now);
// In lower case, as Slurm keeps it. Throws for one that sacctmgr would misread. `what` is "account" or the
// like.
QString policyNameFrom(const QString& typed, const QString& what, const QString& field);

} // namespace hpcdeck::slurm
