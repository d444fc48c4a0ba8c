#include "services/jobs/reader.h"

#include "services/core/text.h"

namespace hpcdeck::jobs {

std::any Reader::rowsOf(const slurm::Query& query) const
{
    const slurm::Parts parts =
        ask("part rows " + shellCommand(QStringList(query.program) + query.options + query.request).toUtf8());
    if (parts["rows"].status != 0) {
        throw parts["rows"].failure();
    }
    return query.parse({parts["rows"].out});
}

QByteArray Reader::partAsOperator(const QByteArray& name, const QStringList& words) const
{
    // sudo has a PATH of its own, and drops SLURM_CLUSTERS. sstat has no option for that.
    QStringList options = words.sliced(1);
    if (!cluster.preferences.slurmCluster.isEmpty() && words.first() != "sstat") {
        options.prepend("--clusters=" + cluster.preferences.slurmCluster);
    }
    QString script = "set -- \"$(command -v " + words.first() + ")\" " + shellCommand(options) + '\n';
    if (maySudo()) {
        // A site may allow only some commands, and have sudo report each try at another.
        script += "! sudo -n -l \"$@\" >/dev/null 2>&1 || set -- sudo -n \"$@\"\n";
    }
    return script.toUtf8() + "part " + name + " \"$@\"\n";
}

} // namespace hpcdeck::jobs
