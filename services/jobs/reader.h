#pragma once

#include "services/slurm/script_runner.h"
#include "services/store/services.h"

namespace hpcdeck::jobs {

// What it takes to read about a cluster's jobs.
struct Reader {
    const Cluster& cluster;
    Services& services;
    slurm::ScriptRunner* slurm; // Null where only the store is to be read.
    Progress& progress;

    slurm::Parts ask(const QByteArray& script) const { return slurm->ask(script, progress); }
    // The rows of a query that has no separator in it. Throws where it fails.
    template <typename Row>
    QList<Row> read(const slurm::QueryOf<Row>& query) const
    {
        return std::any_cast<QList<Row>>(rowsOf(query));
    }
    std::any rowsOf(const slurm::Query& query) const;

    // What only a job's owner or an operator may read takes sudo, where the cluster's actions do.
    bool maySudo() const { return cluster.preferences.actions == "sudo"; }
    // A script's lines that run one of Slurm's programs with those rights.
    QByteArray partAsOperator(const QByteArray& name, const QStringList& words) const;
};

} // namespace hpcdeck::jobs
