#include "services/jobs/reader.h"

#include "services/core/text.h"

namespace hpcdeck::jobs {

QByteArray Reader::partAsOperator(const QByteArray& name, const QStringList& words) const
{
    QStringList options = words.sliced(1);
    // sudo has a PATH of its own, and would drop SLURM_CLUSTERS.
    const QString program = "\"$(command -v " + words.first() + ")\"";
    if (!cluster.preferences.slurmCluster.isEmpty() && words.first() == "scontrol") {
        options.prepend("--clusters=" + cluster.preferences.slurmCluster);
    }
    return "part " + name + (maySudo() ? " sudo -n " : " ") +
           (program + ' ' + shellCommand(options)).toUtf8() + '\n';
}

} // namespace hpcdeck::jobs
