#pragma once

#include "services/slurm/query.h"

namespace hpcdeck::slurm::queries {

// One line of `scontrol show config`.
struct Option {
    QString name;
    QString value; // Empty for "(null)".
};

const QueryOf<Option>& config();
// Empty where it has none of that name.
QString valueOf(const QString& name, const QList<Option>& options);

} // namespace hpcdeck::slurm::queries
