#pragma once

#include "services/slurm/policy/keys.h"
#include "services/slurm/policy/policy.h"

namespace hpcdeck::slurm {

// What is to become of associations or QOS is a list of Restorations: each names a target, its state now, and
// the fields that it is to get. Its field "exists" is true to add it, and null to remove it.
using Edits = QList<Restoration>;

inline bool adds(const Restoration& edit)
{
    return edit.wanted["exists"].toBool();
}
inline bool removes(const Restoration& edit)
{
    return edit.wanted.contains("exists") && !adds(edit);
}
Restoration removalOf(const QString& target, const States& states);
States statesAfter(const Edits& edits, States states);

// "MaxJobs=2" for each of the keys that the fields belong to.
QStringList assignmentsOf(const QJsonObject& fields, const QList<PolicyKey>& keys);
// Throws for a resource that Slurm does not count, or a QOS that it does not have.
void requireKnownValues(const QJsonObject& fields, const QList<PolicyKey>& keys, const Policy& policy);
// Throws unless the states have it. `what` is "account" or the like.
void requireExisting(const QString& name, const QStringList& known, const QString& what,
                     const QString& field = {});

// With its read-back, and with what its review says of each value.
Action policyAction(const QString& title, const ActionSet& set, const Edits& edits,
                    const QList<PolicyKey>& keys, const ActionValues& typed, const Policy& policy);
// The verbs add and set take these.
QList<ActionInput> inputsOf(const QList<PolicyKey>& keys);
ActionValues valuesOf(const QJsonObject& state, const QList<PolicyKey>& keys);
// What their `make` looks at.
Queries queriesForPolicy();

} // namespace hpcdeck::slurm
