#include "models/tables/export.h"
#include "models/tables/filter.h"
#include "models/tables/table_model.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QSignalSpy>

namespace hpcdeck {

class TablesTest : public QObject {
    Q_OBJECT

    slurm::SharedSnapshot m_snapshot = snapshotOf(
        nodeText("n2", {"State=MIXED+DRAIN", "Reason==cmd|\"x\" \x1b[2J \xc2\x9b", "CPUAlloc=4 CPUTot=8"}) +
            nodeText("n10") + nodeText("gpu1", {"Partitions=gpu,all"}),
        jobText("7", "RUNNING", "None", "two words", "n2"));

    static QStringList keys(const tables::SharedTable& table, const QString& filter)
    {
        QStringList found;
        for (const int row : tables::Filter(filter).rowsOf(*table)) {
            found << table->key(row);
        }
        return found;
    }

private Q_SLOTS:
    void oneFilterServesEveryTable()
    {
        for (const auto& [filter, expected] :
             QList<std::pair<QString, QStringList>>{{"", {"gpu1", "n2", "n10"}},
                                                    {"state:drain", {"n2"}},
                                                    {"partition:gpu", {"gpu1"}},
                                                    {"partition:gp", {}},
                                                    {"user:ada", {"n2"}},
                                                    {"n[1-10]", {"n2", "n10"}},
                                                    {"gpu1,n10", {"gpu1", "n10"}},
                                                    {"IDLE !gpu", {"n10"}},
                                                    {"state:idle,mixed partition:main", {"n2", "n10"}},
                                                    {"reason:cmd", {"n2"}}}) {
            QCOMPARE(keys(tableCalled("nodes", m_snapshot), filter), expected);
        }
        QCOMPARE(keys(tableCalled("jobs", m_snapshot), "\"two words\" n[2-3] state:run"), QStringList("7"));
        VERIFY_HAS(errorOf([&] { keys(tableCalled("nodes", m_snapshot), "stat:x"); }).text(),
                   "Did you mean state?");
    }

    void aFilterPastItsLimitsIsRefused()
    {
        for (const QString& filter :
             {QString("n[1-150000] ").repeated(100), QString("a ").repeated(65), QString(30'001, 'a')}) {
            VERIFY_HAS(errorOf([&] { keys(tableCalled("nodes", m_snapshot), filter); }).text(),
                       "The limit is");
        }
    }

    void aClustersTextStaysText()
    {
        const tables::SharedTable table = tableCalled("nodes", m_snapshot);
        const QByteArray csv = tables::toCsv(*table, tables::allRows(*table));
        const QByteArray json = tables::toJsonText(*table, tables::allRows(*table));
        VERIFY_HAS(csv, "\"'=cmd|\"\"x\"\" \\x1b[2J \\x9b\"");
        for (const QByteArray& text :
             {csv, json, tables::toPlainText(*table, tables::allRows(*table), true)}) {
            QVERIFY(!text.contains('\x1b') && !text.contains("\xc2\x9b"));
        }
        QCOMPARE(QJsonDocument::fromJson(json)[1]["reason"].toString(), m_snapshot->node("n2")->reason);
        QVERIFY(QJsonDocument::fromJson(json)[0]["gpus"].isNull());
    }

    void aRefreshKeepsSelectionAndPlace()
    {
        tables::TableModel model;
        model.setTable(tableCalled("nodes", m_snapshot));
        model.sort(3, Qt::DescendingOrder);
        QVERIFY(eventually([&] { return model.isSettled(); }));
        QCOMPARE(model.key(0), "n2");
        model.select({"n10"});
        const QPersistentModelIndex place = model.index(model.rowOf("n10"), 0);
        const QSignalSpy resets(&model, &tables::TableModel::modelReset);

        model.setTable(
            tableCalled("nodes", snapshotOf(nodeText("n10", {"CPUAlloc=8 CPUTot=8"}) + nodeText("a1"))));
        QVERIFY(eventually([&] { return model.isSettled(); }));
        QCOMPARE(place.row(), 0);
        QCOMPARE(model.selectedKeys(), QStringList("n10"));
        QCOMPARE(resets.size(), 0);

        model.setFilter("a1");
        QVERIFY(eventually([&] { return model.isSettled(); }));
        QCOMPARE(model.selectedKeys(), QStringList());
    }
};

SUITE(TablesTest, "tables")

} // namespace hpcdeck

#include "tables_test.moc"
