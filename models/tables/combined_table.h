#pragma once

#include "models/tables/table.h"

namespace hpcdeck::tables {

struct ClusterTable {
    QString cluster;
    SharedTable table;
};

// One view's tables of several clusters as one, with the cluster as a first column, a field and a facet.
// `empty` is that view's table without rows, which gives the columns where there is no cluster.
SharedTable combinedTable(const QString& view, const SharedTable& empty, const QList<ClusterTable>& parts);

} // namespace hpcdeck::tables
