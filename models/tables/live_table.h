#pragma once

#include "models/tables/table_model.h"
#include "models/tables/table_spec.h"
#include "services/monitor/refresher.h"

namespace hpcdeck::tables {

// One of a cluster's tables on a screen: it keeps a model's rows up to date, and says why there are none.
class LiveTable : public QObject {
public:
    LiveTable(const TableSpec& spec, TableModel& rows, Services& with);

    const TableSpec& spec() const { return m_spec; }
    // The view is null before the first good refresh.
    void present(const Cluster& cluster, const monitor::SharedView& view);

    // That of the rows that are shown; null before there are any.
    const slurm::SharedSnapshot& snapshot() const { return m_snapshot; }
    // What to say before the first table, and of an empty one.
    QString whileLoading() const;
    QString whenEmpty() const;
    QString caveat() const { return m_snapshot ? m_spec.caveatIn(*m_snapshot) : QString(); }
    QList<details::DetailSection> details(const QString& key) const;
    // With no lane where the table has none.
    details::Timeline timeline(const QString& key) const;
    // The verbs that its rows have.
    QList<const slurm::ActionSpec*> actions() const;
    bool actsOnSeveral() const;

private:
    void readFromStore(const Cluster& cluster);
    void followRows();

    const TableSpec& m_spec;
    TableModel& m_rows;
    Services& m_with;
    // The tables that are being arranged, oldest first.
    QList<std::pair<SharedTable, slurm::SharedSnapshot>> m_awaited;
    slurm::SharedSnapshot m_snapshot;
    std::optional<Error> m_storeFailure;
    int m_reads = 0;
    bool m_isStopped = false;
};

} // namespace hpcdeck::tables
