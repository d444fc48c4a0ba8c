#pragma once

#include "services/slurm/queries/shares.h"

#include <optional>

namespace hpcdeck::slurm::queries {

// One limit of a QOS or an association, as the controller counts it now.
struct Limit {
    QString qos; // Empty for an association's.
    // Whose use it counts. For a QOS as a whole, and for what it allows each user or account, both are empty.
    QString account;
    QString user;
    QString partition;
    QString name;               // As Slurm calls it: "GrpTRES", "MaxJobsPU".
    QString resource;           // Of a TRES: "cpu", "gres/gpu".
    std::optional<double> most; // Empty for the running jobs of a QOS that has no limit on them.
    std::optional<double> used; // Empty for a limit on each job, and where Slurm does not count.
    bool isEnforced = true;

    // "QOS normal, user ada".
    QString owner() const;
    // "CPUs in use", "running jobs".
    QString subject() const;
    // With its unit.
    QString amount(double value) const;
    double fullness() const { return most > 0 ? used.value_or(0) / most.value_or(1) : 1; }
};

struct Limits {
    QList<Limit> limits;
    Parents parents;
    bool lacksUnusedLimits = false; // The database has not told what each QOS allows a user or an account.
};

// It has one row, which is empty without accounting.
const QueryOf<Limits>& limits();
// For "assoc", "qos" or both. It asks only the controller, and prints what `parseLimits` reads.
QStringList limitsCommand(const QString& kinds);
Limits parseLimits(QByteArrayView text);

} // namespace hpcdeck::slurm::queries
