#pragma once

#include "services/core/error.h"

#include <optional>

namespace hpcdeck::slurm {

// What an operator types for a limit, as Slurm itself would then show it. Each throws, naming `field`.

// "90m", "12h", "3d", or any of Slurm's own forms, in which a bare number is minutes. "unlimited" too.
QString timeLimitFrom(const QString& typed, const QString& field);
// "1 day 12 hours".
QString limitInWords(const QString& typed, const QString& field);
// Of "02:00", which Slurm reads as minutes and people as hours. Empty for any other form.
std::optional<Error> ambiguityOfLimit(const QString& typed, const QString& field);
// A whole number, or with `mayBeUnlimited` "unlimited".
QString countFrom(const QString& typed, const QString& field, bool mayBeUnlimited);
// Names with commas between them.
QString namesFrom(const QString& typed, const QString& field);
// "1-02:00:00", rounded up to minutes.
QString slurmSpan(qint64 seconds);

} // namespace hpcdeck::slurm
