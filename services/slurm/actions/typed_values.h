#pragma once

#include <QString>

namespace hpcdeck::slurm {

// What an operator types for a limit, as Slurm itself would then show it. Each throws, naming `field`.

// "90m", "12h", "3d", or any of Slurm's own forms, in which a bare number is minutes. "unlimited" too.
QString timeLimitFrom(const QString& typed, const QString& field);
// A whole number, or with `mayBeUnlimited` "unlimited".
QString countFrom(const QString& typed, const QString& field, bool mayBeUnlimited);
// Names with commas between them.
QString namesFrom(const QString& typed, const QString& field);
// "1-02:00:00", rounded up to minutes.
QString slurmSpan(qint64 seconds);

} // namespace hpcdeck::slurm
