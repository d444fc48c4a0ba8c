#include "services/slurm/policy/enforcement.h"

namespace hpcdeck::slurm {
namespace {

QStringList enforcedIn(const Policy& policy)
{
    return policy.options["AccountingStorageEnforce"].split(',', Qt::SkipEmptyParts);
}

} // namespace

QStringList optionsLackingFor(const PolicyKey& key, const Policy& policy)
{
    // The hpc module's accounting.sh has the same figures.
    static const QHash<QString, QString> weights{{"PriorityWeightFairShare", "10000"},
                                                 {"PriorityWeightQOS", "10000"},
                                                 {"PriorityWeightAssoc", "10000"}};
    QStringList lines;
    if (!key.weight.isEmpty() && policy.options["PriorityType"] != u"priority/multifactor") {
        lines << "PriorityType=priority/multifactor";
    }
    if (!key.weight.isEmpty() && policy.options[key.weight].toLongLong() == 0) {
        lines << key.weight + '=' + weights[key.weight];
    }

    QStringList enforced = enforcedIn(policy);
    const bool lacksLimits = key.scope != PolicyKey::Scope::NoLimit && !enforced.contains("limits");
    if (lacksLimits || (key.name == u"QOS" && !enforced.contains("qos"))) {
        enforced << "limits"
                 << "qos"
                 << "safe";
        enforced.removeAll("none");
        enforced.removeDuplicates();
        lines << "AccountingStorageEnforce=" + enforced.join(',');
    }
    return lines;
}

QStringList optionsLacking(const Policy& policy)
{
    QStringList lines;
    for (const PolicyKey& key : associationKeys() + qosKeys()) {
        lines << optionsLackingFor(key, policy);
    }
    lines.removeDuplicates();
    lines.sort();
    return lines;
}

bool keepsJobsWithinBudget(const Policy& policy)
{
    return enforcedIn(policy).contains("safe") || !enforcedIn(policy).contains("limits");
}

} // namespace hpcdeck::slurm
