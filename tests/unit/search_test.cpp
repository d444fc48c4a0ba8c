#include "models/details/entry_details.h"
#include "models/details/node_details.h"
#include "models/details/question_details.h"
#include "models/search/palette.h"
#include "models/tables/combined_table.h"
#include "models/tables/export.h"
#include "models/tables/filter.h"
#include "models/tables/filter_help.h"
#include "models/tables/registry.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {

// Finding things: filters, their help, and the palette.
class SearchTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    const slurm::SharedSnapshot m_snapshot = snapshotOf(
        nodeText("n1") + nodeText("n10", {"State=IDLE+DRAIN", "Reason=fan"}) +
            nodeText("g1", {"Gres=gpu:a100:4", "Partitions=gpu"}),
        jobText("7", "RUNNING", "None", "train", "g1", "cpu=2,mem=100G,gres/gpu=2")
                .replace("|0:00|", "|2:00:01|") +
            jobText("8_[1-9]", "PENDING", "Resources", "sweep") + jobText("81", "PENDING", "Priority"));

    QString keysOf(const QString& view, const QString& filter) const
    {
        const tables::SharedTable table = tableCalled(view, m_snapshot);
        QStringList keys;
        for (const int row : tables::Filter(filter).rowsOf(*table)) {
            keys << table->key(row);
        }
        keys.sort();
        return keys.join(' ');
    }

    tables::Link best(const QString& text) const
    {
        search::Scope scope{.current = "lab"};
        for (const char* name : {"lab", "site"}) {
            scope.clusters << search::Scope::Member{{{.name = name, .provider = "attached"}}, m_snapshot};
            scope.clusters.last().summary.cluster.access.host = name;
        }
        return search::find(text, scope).value(0).link;
    }

private Q_SLOTS:
    void filtersCompare()
    {
        for (const auto& [filter, expected] : QList<std::pair<QString, QString>>{{"gpus>0", "7"},
                                                                                 {"gpus=0", "81 8_[1-9]"},
                                                                                 {"!gpus>0", "81 8_[1-9]"},
                                                                                 {"time>2h", "7"},
                                                                                 {"time>121m", ""},
                                                                                 {"mem>=100G", "7"},
                                                                                 {"mem>100G", ""},
                                                                                 {"mem<0.5g", "81 8_[1-9]"},
                                                                                 {"\"gpus>0\"", ""}}) {
            QCOMPARE(filter + ": " + keysOf("jobs", filter), filter + ": " + expected);
        }
        QCOMPARE(keysOf("nodes", "gpus>=4"), "g1");
    }

    void aMistakeInAFilterIsNamed()
    {
        VERIFY_HAS(errorOf([&] { keysOf("nodes", "state:drian"); }).text(), "Did you mean drain?");
        VERIFY_HAS(errorOf([&] { keysOf("jobs", "gpu>0"); }).text(), "Did you mean gpus?");
        VERIFY_HAS(errorOf([&] { keysOf("jobs", "time>2G"); }).text(), "2h");
        // A state that no row has now is no mistake.
        QCOMPARE(keysOf("jobs", "state:suspended"), "");
        const tables::SharedTable nodes = tableCalled("nodes", m_snapshot);
        VERIFY_HAS(tables::Filter("partition:gpo").doubtAbout(*nodes), "Did you mean gpu?");
        QCOMPARE(tables::Filter("partition:gpu").doubtAbout(*nodes), "");
    }

    void aFilterIsCompleted()
    {
        const tables::SharedTable jobs = tableCalled("jobs", m_snapshot);
        QCOMPARE(tables::completionsOf("train us", *jobs), QStringList("train user:"));
        QCOMPARE(tables::completionsOf("gp", *jobs), QStringList("gpus>"));
        QCOMPARE(tables::completionsOf("!state:running,pen", *jobs), QStringList("!state:running,pending"));
    }

    void thePaletteFindsViewsRowsAndActions()
    {
        QCOMPARE(best("nodes state:drain").filter, "state:drain");
        QCOMPARE(best("site jobs").cluster, "site");
        QCOMPARE(best("all jobs").cluster, ":fleet");
        QCOMPARE(best("site").view, "overview");
        QCOMPARE(best("8").key, "8_[1-9]");
        QCOMPARE(best("sweep").key, "8_[1-9]");
        QCOMPARE(best("n1").key, "n1");
        QCOMPARE(best("who gpus").filter, "state:running gpus>0");
        QCOMPARE(best("detach").action, "detach");
        QCOMPARE(best("nothing like it").title, "");

        const tables::Link drain = best("drain n1 bad fan");
        QCOMPARE(drain.targets, QStringList("n1"));
        QCOMPARE(drain.argument, "bad fan");
        QCOMPARE(best("resume state:drain").targets, QStringList("n10"));
    }

    void theRowsOfAllClustersKeepTheirLinks()
    {
        const tables::SharedTable jobs = tableCalled("jobs", m_snapshot);
        const tables::SharedTable empty = tables::viewCalled("jobs")->table->emptyTable();
        const tables::SharedTable all =
            tables::combinedTable("jobs", empty, {{"a", jobs}, {"b", empty}, {"c", jobs}});
        const QList<int> rows = tables::Filter("cluster:c gpus>0").rowsOf(*all);
        QCOMPARE(rows.size(), 1);
        QCOMPARE(all->key(rows[0]), "c/7");
        for (const tables::Link& link : all->links(rows[0])) {
            QCOMPARE(link.cluster, "c");
            // One that no cell shows is about the row's own job.
            const QString shown =
                all->cell(rows[0],
                          link.column.isEmpty() ? 1 : static_cast<int>(all->titles().indexOf(link.column)))
                    .text;
            QVERIFY2(link.key == shown || link.filter.endsWith(':' + shown), qPrintable(link.title));
        }
    }

    void manyJobsAreWrittenAsQtWouldWriteThem()
    {
        const QByteArray odd = "a\"b\\c\n\x01{é😀";
        QByteArray text;
        for (int id = 1; id <= 4001; ++id) {
            text += jobText(QByteArray::number(id), "PENDING", "Priority", id % 2 == 0 ? odd : "plain{");
        }
        const tables::SharedTable jobs = tableCalled("jobs", snapshotOf({}, text));
        const QByteArray written = tables::toJsonText(*jobs, tables::allRows(*jobs));
        const QJsonArray rows = QJsonDocument::fromJson(written).array();
        QCOMPARE(rows.size(), 4001);
        QCOMPARE(rows[3999]["name"], QString::fromUtf8(odd));
        QCOMPARE(rows[4000]["id"], "4001");
        QCOMPARE(rows[0]["submitted"], "2026-03-01T10:00:00Z");
        QVERIFY(rows[0]["start"].isNull());
        QVERIFY(written.contains(QJsonDocument(rows[3999].toObject()).toJson(QJsonDocument::Compact)));
    }

    void twoConsolesKeepEachOthersChoices()
    {
        tables::TableMemory first(m_box.services());
        tables::TableMemory second(m_box.services());
        first.setSaved("jobs", "gpus>0", true);
        second.setShown("jobs", "Name", false);
        QVERIFY(eventually([&] { return second.savedFilters("jobs") == QStringList("gpus>0"); }));
        const tables::TableMemory later(m_box.services());
        QVERIFY(eventually([&] { return !later.isShown("jobs", *tableCalled("jobs", m_snapshot), 1); }));
    }

    void theMapGroupsNodesByTheirRacks()
    {
        const slurm::SharedSnapshot racks =
            snapshotOf(nodeText("r1n1") + nodeText("r1n2") + nodeText("r2n1") + nodeText("r2n2"));
        const QList<details::NodeGroup> groups = details::groupNodes(*racks, details::Grouping::Name);
        QCOMPARE(groups.size(), 2);
        QCOMPARE(groups[1].title, "r2n");
    }

    void anEntryIsShownWithItsClustersName()
    {
        const QString id = "1b4e28ba-2fa1-41d2-883f-0016d3cca427";
        Cluster lab{.name = "lab"};
        lab.deployment.id = id;
        lab.credentialsRef = "secret/local/a/b/user";
        Cluster twin = lab;
        twin.name = "twin";
        twin.vault.address = "https://vault.example.org";
        for (const Cluster& cluster : {lab, twin}) {
            const credentials::Owners owners(cluster.vault, {lab, twin});
            QCOMPARE(owners.of("secret/hpcdeck/state/" + id), cluster.name);
            QCOMPARE(owners.of("secret/hpcdeck/inputs/" + id + "/token"), cluster.name);
            QCOMPARE(owners.of("secret/local/a/" + id + '/'), cluster.name);
            QCOMPARE(owners.of(lab.credentialsRef), cluster.name);
            QCOMPARE(owners.of("secret/other"), "");
        }
        QCOMPARE(
            credentials::Owners({.address = "https://third.example.org"}, {lab, twin}).of(lab.credentialsRef),
            "");
        QVERIFY(details::labelOf(id, "lab").startsWith("lab "));
    }

    void aReviewSaysWhatHappensAndWhatIsLost()
    {
        using enum Change::Action;
        Question question;
        question.changes = {{.action = Add, .title = "Node 3"},
                            {.action = Destroy, .title = "The disk of /home"}};
        QCOMPARE(details::outlineOf(question), "This plan adds 1 resource and destroys 1.");
        QCOMPARE(details::lossesOf(question), QStringList("Destroyed: The disk of /home."));
        QCOMPARE(details::gravestFirst(question.changes).first().action, Destroy);

        question.changes = {{"random_bytes.munge", Destroy, "Key"},
                            {"ovh_cloud_project_instance.login[0]", Destroy, "Login"}};
        QCOMPARE(details::lossesOf(question), QStringList("Destroyed: Login and Key."));
    }
};

SUITE(SearchTest, "search")

} // namespace hpcdeck

#include "search_test.moc"
