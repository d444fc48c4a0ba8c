#include "models/tables/combined_table.h"

namespace hpcdeck::tables {
namespace {

class CombinedTable : public Table {
public:
    CombinedTable(QString view, SharedTable empty, QList<ClusterTable> parts)
        : m_view(std::move(view)), m_empty(std::move(empty)), m_parts(std::move(parts))
    {
        for (const ClusterTable& part : std::as_const(m_parts)) {
            m_starts << m_starts.last() + part.table->rowCount();
        }
    }

    QStringList titles() const override { return QStringList("Cluster") + m_empty->titles(); }
    Appears appears(int column) const override
    {
        return column == 0 ? Appears::Everywhere : m_empty->appears(column - 1);
    }
    int rowCount() const override { return m_starts.last(); }

    Cell cell(int row, int column) const override
    {
        const Origin origin = originOf(row);
        return column == 0 ? Cell{origin.cluster} : origin.table.cell(origin.row, column - 1);
    }

    QString key(int row) const override
    {
        const Origin origin = originOf(row);
        return origin.cluster + '/' + origin.table.key(origin.row);
    }

    QJsonObject json(int row) const override
    {
        const Origin origin = originOf(row);
        QJsonObject json = origin.table.json(origin.row);
        json["cluster"] = origin.cluster;
        return json;
    }

    QList<Link> links(int row) const override
    {
        const Origin origin = originOf(row);
        QList<Link> links{{.title = "Show it in " + origin.cluster,
                           .cluster = origin.cluster,
                           .view = m_view,
                           .key = origin.table.key(origin.row),
                           .column = m_empty->titles().first()}};
        for (Link link : origin.table.links(origin.row)) {
            link.cluster = origin.cluster;
            links << link;
        }
        return links;
    }

    QStringList facetNames() const override { return QStringList("cluster") + m_empty->facetNames(); }

    QStringList facet(int row, const QString& name) const override
    {
        const Origin origin = originOf(row);
        return name == u"cluster" ? QStringList(origin.cluster) : origin.table.facet(origin.row, name);
    }

    QStringList knownValues(const QString& facet) const override
    {
        QStringList values = m_empty->knownValues(facet);
        for (const ClusterTable& part : m_parts) {
            values << (facet == u"cluster" ? QStringList(part.cluster) : part.table->knownValues(facet));
        }
        return values;
    }

    QMap<QString, Unit> amountUnits() const override { return m_empty->amountUnits(); }

    std::optional<double> amount(int row, const QString& name) const override
    {
        const Origin origin = originOf(row);
        return origin.table.amount(origin.row, name);
    }

private:
    struct Origin {
        const QString& cluster;
        const Table& table;
        int row;
    };

    Origin originOf(int row) const
    {
        const qsizetype index =
            std::upper_bound(m_starts.begin(), m_starts.end(), row) - m_starts.begin() - 1;
        return {m_parts[index].cluster, *m_parts[index].table, row - m_starts[index]};
    }

    QString m_view;
    SharedTable m_empty;
    QList<ClusterTable> m_parts;
    QList<int> m_starts{0}; // Each part's first row, and then the count of all.
};

} // namespace

SharedTable combinedTable(const QString& view, const SharedTable& empty, const QList<ClusterTable>& parts)
{
    return std::make_shared<CombinedTable>(view, empty, parts);
}

} // namespace hpcdeck::tables
