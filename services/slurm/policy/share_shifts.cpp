#include "services/slurm/policy/share_shifts.h"

#include "services/core/text.h"

namespace hpcdeck::slurm {
namespace {

QString percentText(double fraction)
{
    return QString::number(fraction * 100, 'f', fraction > 0 && fraction < 0.095 ? 1 : 0) + '%';
}

// Of the whole cluster. One whose share is "parent" has none, and its children compete with its siblings.
QHash<QString, double> entitlementsIn(const Policy& policy)
{
    const auto sharesOf = [&](const QString& name) {
        return policy.associations.value(name).value("Fairshare").toString("1");
    };
    QHash<QString, QStringList> children;
    for (const QString& name : policy.associations.keys()) {
        QStringList above = policy.chainOf(name).mid(1);
        above.removeIf([&](const QString& account) { return sharesOf(account) == u"parent"; });
        if (!above.isEmpty() && sharesOf(name) != u"parent") {
            children[above.first()] << name;
        }
    }

    QHash<QString, double> parts{{"root", 1}};
    for (QStringList open{"root"}; !open.isEmpty();) {
        const QString account = open.takeLast();
        const QStringList siblings = children.take(account);
        double sum = 0;
        for (const QString& name : siblings) {
            sum += sharesOf(name).toDouble();
        }
        for (const QString& name : siblings) {
            parts[name] = sum > 0 ? parts.value(account) * sharesOf(name).toDouble() / sum : 0;
        }
        open << siblings;
    }
    return parts;
}

} // namespace

QStringList describeShareShifts(const Edits& edits, const Policy& policy)
{
    constexpr qsizetype mostShown = 6;
    Policy changed = policy;
    changed.associations = statesAfter(edits, policy.associations);
    const QHash<QString, double> before = entitlementsIn(policy);
    const QHash<QString, double> after = entitlementsIn(changed);

    // Every user's part moves with their account's.
    QStringList names = changed.accounts();
    if (edits.size() == 1 && !names.contains(edits.first().target)) {
        names << edits.first().target;
    }
    names.removeIf([&](const QString& name) {
        return !after.contains(name) || percentText(before.value(name)) == percentText(after[name]);
    });
    std::ranges::stable_sort(names, {}, [&](const QString& name) {
        return std::pair(name != edits.first().target, -std::abs(after[name] - before.value(name)));
    });

    QStringList sentences;
    for (const QString& name : names.mid(0, mostShown)) {
        const QString from = (after[name] > before.value(name) ? ", up from " : ", down from ") +
                             percentText(before.value(name));
        sentences << name + " would be entitled to " + percentText(after[name]) + " of the cluster" +
                         (before.contains(name) ? from : QString()) + '.';
    }
    if (names.size() > mostShown) {
        sentences << "The share of " + counted(names.size() - mostShown, "more account") + " would move too.";
    }
    return sentences;
}

} // namespace hpcdeck::slurm
