#pragma once

#include "models/fleet/fleet.h"
#include "models/tables/table_model.h"
#include "models/tables/table_spec.h"

namespace hpcdeck::tables {

// One of Slurm's tables for all clusters, on a screen. It shows what the watches have, and asks no cluster.
class FleetView {
public:
    FleetView(const TableSpec& spec, TableModel& rows) : m_spec(spec), m_rows(rows) {}

    void present(const fleet::Fleet& fleet);
    // Which clusters are missing, stale or partial. Empty where none is.
    const QString& caveat() const { return m_caveat; }

private:
    const TableSpec& m_spec;
    TableModel& m_rows;
    std::optional<QList<slurm::SharedSnapshot>> m_shown;
    QString m_caveat;
};

} // namespace hpcdeck::tables
