#pragma once

#include "models/live/node_details.h"
#include "models/live/table_model.h"
#include "models/live/watch.h"
#include "services/slurm/actions.h"

namespace hpcdeck {

// One of Slurm's tables on a screen: its rows, the snapshot that they are from, and what can be done to them.
class SlurmList : public QObject {
public:
    enum class Of { Nodes, Partitions, Jobs, Reservations };

    SlurmList(Of what, TableModel& rows);

    // "node".
    static const QString& nounOf(Of what);
    const QString& noun() const { return nounOf(m_what); }
    const QString& filterExample() const;
    // "Drain", "Down"…
    const QStringList& verbs() const;
    bool actsOnOne() const { return m_what == Of::Partitions; }
    std::function<Action()> action(const QString& verb, const QStringList& keys, const QString& reason = {}) const;

    void setView(const std::shared_ptr<const View>& view);
    // That of the rows that are shown; null before there are any.
    const SharedSnapshot& snapshot() const { return m_snapshot; }
    // What to say in place of no rows.
    QString absence() const;
    // Of a partition, job or reservation. A node's take a look at the history: see `detailsOf`.
    QList<DetailSection> details(const QString& key) const;

private:
    Of m_what;
    TableModel& m_rows;
    QHash<const Table*, SharedSnapshot> m_awaited;
    SharedSnapshot m_snapshot;
};

} // namespace hpcdeck
