#pragma once

#include "models/tables/table_model.h"
#include "models/tables/table_spec.h"
#include "models/tasks/poll.h"
#include "services/monitor/refresher.h"

#include <QTimer>

namespace hpcdeck::tables {

// One of a cluster's tables on a screen: it keeps a model's rows up to date, and says why there are none.
class LiveTable : public QObject {
    Q_OBJECT

public:
    LiveTable(const TableSpec& spec, TableModel& rows, Services& services);

    const TableSpec& spec() const { return m_spec; }
    // The view is null before the first good refresh, and `backgroundQueries` where the cluster has no watch.
    void present(const Cluster& cluster, const monitor::SharedView& view,
                 const std::shared_ptr<slurm::ScriptRunner>& backgroundQueries);

    // The next `present` fetches the rows again, as after a task that may have changed them.
    void expire() { m_poll.reset(); }

    const Options& options() const { return m_options; }
    // Those that it does not name stay as they are.
    void setOptions(const Options& options);
    const QList<details::Bars>& charts() const { return m_fetched.charts; }
    const QString& period() const { return m_fetched.period; }

    // That of the rows that are shown; null before there are any.
    const slurm::SharedSnapshot& snapshot() const { return m_snapshot; }
    // What to say before the first table, and of an empty one.
    QString whileLoading() const;
    QString whenEmpty() const;
    QString caveat() const;
    QList<details::DetailSection> details(const QString& key) const;
    // With no lane where the table has none.
    details::Timeline timeline(const QString& key) const;
    // The verbs that its rows have.
    QList<const slurm::ActionSpec*> actions() const;
    bool actsOnSeveral() const;

Q_SIGNALS:
    void caveatChanged();

private:
    void readFromStore(const Cluster& cluster);
    // What the store has is shown first.
    void fetch();
    void showFetched(const Fetched& fetched, const std::optional<Error>& failure);
    void followRows();

    const TableSpec& m_spec;
    TableModel& m_rows;
    Services& m_services;
    // The tables that are being arranged, oldest first.
    QList<std::pair<SharedTable, slurm::SharedSnapshot>> m_awaited;
    slurm::SharedSnapshot m_snapshot;
    std::optional<Error> m_storeFailure;
    int m_reads = 0;
    bool m_isStopped = false;

    // For a table that is fetched.
    enum class Stage { Stored, FirstAnswer, Answered };
    Stage m_stage = Stage::Stored;
    std::optional<Cluster> m_cluster;
    std::shared_ptr<slurm::ScriptRunner> m_backgroundQueries;
    Options m_options;
    Fetched m_fetched;
    QTimer m_patience; // It runs while the first answer is not yet late.
    tasks::Poll m_poll{this};
};

} // namespace hpcdeck::tables
