#include "models/tables/fleet_view.h"

#include "models/tables/combined_table.h"

namespace hpcdeck::tables {

void FleetView::present(const fleet::Fleet& fleet)
{
    QStringList names;
    QList<slurm::SharedSnapshot> snapshots;
    QMap<QString, QStringList> doubts;
    for (const fleet::Summary& summary : fleet.summaries()) {
        const QString& name = summary.cluster.name;
        const std::shared_ptr<fleet::Watch> watch = fleet.watch(name);
        const monitor::SharedView view = fleet.view(name);
        if (!view) {
            if (watch) {
                doubts["No answer yet"] << name;
            }
            continue;
        }
        names << name;
        snapshots << view->snapshot;
        if (watch->failure()) {
            doubts["Stale"] << name;
        } else if (!m_spec.caveatIn(*view->snapshot).isEmpty() ||
                   view->snapshot->failureOf(*m_spec.queries.first())) {
            doubts["Partial"] << name;
        }
    }

    QStringList sentences;
    for (auto it = doubts.cbegin(); it != doubts.cend(); ++it) {
        sentences << it.key() + ": " + it->join(", ") + '.';
    }
    m_caveat = sentences.join(' ');

    if (std::exchange(m_shown, snapshots) != snapshots) {
        QList<ClusterTable> parts;
        for (qsizetype index = 0; index < names.size(); ++index) {
            parts << ClusterTable{names[index], m_spec.fromSnapshot(snapshots[index])};
        }
        m_rows.setTable(combinedTable(m_spec.name, m_spec.emptyTable(), parts));
    }
}

} // namespace hpcdeck::tables
