#include "models/tables/table_model.h"
#include "models/tables/vault_tree.h"
#include "models/tasks/background.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QAbstractItemModelTester>
#include <QRandomGenerator>

namespace hpcdeck {

class ItemModelsTest : public QObject {
    Q_OBJECT

    static constexpr auto reporting = QAbstractItemModelTester::FailureReportingMode::QtTest;

    Sandbox m_box;

    static QStringList pathsIn(const tables::VaultTree& tree, const QModelIndex& parent = {})
    {
        QStringList paths;
        for (int row = 0; row < tree.rowCount(parent); ++row) {
            const QModelIndex child = tree.index(row, 0, parent);
            paths << tree.path(child) << pathsIn(tree, child);
        }
        return paths;
    }

private Q_SLOTS:
    void aTableKeepsQtsRulesWhateverHappensToIt()
    {
        tables::TableModel model;
        const QAbstractItemModelTester tester(&model, reporting);
        const QStringList filters{"", "c0", "state:drain", "nothing", "c[00001-00004]", "stat:x"};
        QRandomGenerator random(11);
        for (int step = 0; step < 150; ++step) {
            const int what = random.bounded(8);
            if (what < 3) {
                model.setTable(tableCalled("nodes", snapshotOf(manyNodesText(random.bounded(30)))));
            } else if (what == 3) {
                model.setTable(tableCalled("jobs", snapshotOf({}, jobText("7", "RUNNING", "None"))));
            } else if (what == 4) {
                model.sort(random.bounded(-1, 8),
                           random.bounded(2) == 0 ? Qt::AscendingOrder : Qt::DescendingOrder);
            } else if (what == 5) {
                model.setTable(nullptr);
            } else {
                model.setFilter(filters[random.bounded(filters.size())]);
            }
            // Some changes overtake the one before.
            if (random.bounded(2) == 0) {
                QVERIFY(eventually([&] { return model.isSettled(); }));
            }
        }
        model.setTable(tableCalled("nodes", snapshotOf(manyNodesText(20))));
        model.setFilter("c[00001-00004]");
        QVERIFY(eventually([&] { return model.isSettled(); }));
        QCOMPARE(model.rowCount(), 4);
    }

    void vaultsTreeKeepsThemThroughAReload()
    {
        for (const char* path : {"secret/a/one", "secret/a/b/two", "secret/three"}) {
            vault::SecretValues values;
            values["key"] = Secret::random();
            m_box.services().vault().write(path, values);
        }
        const QStringList expected{"secret/",        "secret/a/",    "secret/a/b/",
                                   "secret/a/b/two", "secret/a/one", "secret/three"};
        tables::VaultTree tree(m_box.services());
        // It opens every folder as it appears.
        const QAbstractItemModelTester tester(&tree, reporting);
        for (int round = 0; round < 2; ++round) {
            tree.reload();
            tree.reload();
            QVERIFY2(eventually([&] { return pathsIn(tree) == expected; }),
                     qPrintable(pathsIn(tree).join(' ')));
        }
        tasks::waitingPool()->waitForDone();
    }
};

SUITE(ItemModelsTest, "item_models")

} // namespace hpcdeck

#include "item_models_test.moc"
