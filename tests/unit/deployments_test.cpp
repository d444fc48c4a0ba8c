#include "services/catalog/catalog.h"
#include "services/catalog/provider_names.h"
#include "services/cloud/provider.h"
#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/deploy/losses.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/volume.h"
#include "services/store/places.h"
#include "services/tofu/address.h"
#include "services/workflows/shell.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class DeploymentsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QJsonObject resource(const QString& name, const QJsonObject& values, const QString& key = {})
    {
        const QString address = "module.c." + name;
        return {{"address", address},
                {"mode", "managed"},
                {"type", tofu::resourceTypeOf(address)},
                {"index", key},
                {"values", values}};
    }

    static QJsonObject stateOf(const QJsonArray& resources)
    {
        const QJsonArray modules{QJsonObject{{"resources", resources}}};
        return {{"values", QJsonObject{{"root_module", QJsonObject{{"child_modules", modules}}}}}};
    }

    static QJsonObject planWriting(const QStringList& entries)
    {
        QJsonArray changes;
        for (const QString& entry : entries) {
            QJsonObject change = resource("vault_kv_secret_v2.e" + QString::number(changes.size()), {});
            change["change"] = QJsonObject{{"after", QJsonObject{{"mount", "secret"}, {"name", entry}}}};
            changes << change;
        }
        QJsonObject plan = parseJsonObject(
            R"({"configuration": {"root_module": {"module_calls": {"c": {
                "expressions": {"username": {"constant_value": "ada"}}}}}}})",
            "plan");
        plan["resource_changes"] = changes;
        return plan;
    }

private Q_SLOTS:
    void eachKindSaysWhatItCanDo()
    {
        using enum cluster::Ability;
        const auto abilitiesOf = [](const Cluster& cluster) {
            QList<cluster::Ability> all{Watch, Renew, ProveRenewal, Change, ListResources, Detach};
            all.removeIf([&](cluster::Ability ability) { return !cluster::can(cluster, ability); });
            return all;
        };
        Cluster cluster{.provider = "attached", .credentialsRef = "secret/local/a/r/u"};
        QCOMPARE(abilitiesOf(cluster), QList({Watch, Detach}));
        QVERIFY(cluster::isLocal(cluster));

        cluster = {.provider = "ovh", .deployment = {.id = "d", .marker = "1"}};
        QCOMPARE(abilitiesOf(cluster), QList({Watch, Renew, ProveRenewal, Change}));
        QCOMPARE(cluster::kindOf(cluster).clouds(cluster), QStringList("ovh"));

        cluster.deployment.generatedRoot = true;
        QCOMPARE(abilitiesOf(cluster), QList({Renew, Change, ListResources}));
        QVERIFY(!cluster::kindOf(cluster).isBilled(cluster));
        cluster.deployment.resources << "module.main.google_compute_instance.a[0]";
        QVERIFY(cluster::kindOf(cluster).isBilled(cluster));
    }

    void onlyAnEmptyVolumeMayBeReplaced()
    {
        Cluster planned;
        planned.deployment.moduleCall = "hpc";
        planned.deployment.spec.homeSizeGb = 10;
        planned.deployment.manifest = {{"addresses", QJsonObject{{"volume", "disk.home"}}}};
        const auto check = [&](Change::Action action) {
            deploy::requireVolumeStays({{"module.hpc.disk.home", action}}, Cluster(), planned);
        };
        check(Change::Action::Add);
        VERIFY_HAS(errorOf([&] { check(Change::Action::Replace); }).text(), "would delete the volume");

        // An empty one, whose making was stopped.
        planned.pending.work = Work::Create;
        const auto recover = [&] {
            deploy::requireVolumeStays({{"module.hpc.disk.home", Change::Action::Replace}}, planned, planned);
        };
        QVERIFY(succeeds(recover));
        planned.deployment.homeFrom = "kept";
        QVERIFY(!succeeds(recover));
    }

    void theResourcesNameOnlyRegisteredProviders()
    {
        QStringList named = catalog::hpcProviders().mid(1);
        for (const QJsonValue type : readJsonObject(":/providers.json").value("resource_types").toArray()) {
            named << type["provider"].toString();
        }
        for (const QString& name : named) {
            QCOMPARE(cloud::providerCalled(name).name(), name);
        }
        for (const cloud::Cloud& cloud : cloud::knownClouds()) {
            for (const cloud::AccountField& field : cloud.fields) {
                QVERIFY2(field.variable.contains(QRegularExpression(cloud.variables)),
                         qPrintable(field.variable));
            }
        }
    }

    void aRecordFindsItsFoldersInAnyHome_data()
    {
        QTest::addColumn<bool>("adopted");
        QTest::addColumn<QStringList>("stored");
        QTest::addColumn<QStringList>("storedAgain");
        const QStringList relative{"deployments/lab", "nodes/d"};
        QTest::newRow("relative") << false << relative << relative;
        QTest::newRow("an older HPCDECK_HOME")
            << false << QStringList{"/old/data/deployments/lab", "/old/state/nodes/d"} << relative;
        QTest::newRow("older XDG folders")
            << false
            << QStringList{"/h/.local/share/hpcdeck/deployments/lab", "/h/.local/state/hpcdeck/nodes/d"}
            << relative;
        QTest::newRow("nodes beside the script")
            << false << QStringList{"/old/data/deployments/lab", "/old/data/deployments/lab/.nodes/d"}
            << QStringList{"deployments/lab", "./.nodes/d"};
        QTest::newRow("nodes on another disk")
            << false << QStringList{"deployments/lab", "/big/d"} << QStringList{"deployments/lab", "/big/d"};
        const QStringList theirs{"/git/deployments/lab", "/theirs/state/nodes/d"};
        QTest::newRow("a colleague's") << true << theirs << theirs;
    }

    void aRecordFindsItsFoldersInAnyHome()
    {
        const QFETCH(bool, adopted);
        const QFETCH(QStringList, stored);
        const QFETCH(QStringList, storedAgain);
        const Cluster found = store::withAbsolutePaths(
            {.name = "lab",
             .deployment = {.folder = stored[0], .adopted = adopted, .nodesFolder = stored[1]}});
        QVERIFY(found.deployment.folder.startsWith('/') && found.deployment.nodesFolder.startsWith('/'));
        const Cluster again = store::withRelativePaths(found);
        QCOMPARE(QStringList({again.deployment.folder, again.deployment.nodesFolder}), storedAgain);
        QCOMPARE(store::withAbsolutePaths(again).deployment.nodesFolder, found.deployment.nodesFolder);
    }

    void theHeadIsKnownByWhatItHolds_data()
    {
        QTest::addColumn<QJsonObject>("evidence");
        QTest::addColumn<QString>("headName");
        QTest::addColumn<bool>("networkCounts");
        QTest::newRow("the password step follows its id")
            << QJsonObject{{"triggers_replace", QJsonArray{"7", "i-1"}}} << "" << false;
        QTest::newRow("it bears the head's name") << QJsonObject() << "front-1" << false;
        QTest::newRow("nothing tells") << QJsonObject() << "" << true;
    }

    void theHeadIsKnownByWhatItHolds()
    {
        const QFETCH(QJsonObject, evidence);
        const QFETCH(QString, headName);
        const QFETCH(bool, networkCounts);
        const store::Deployment deployment{.marker = "7", .spec = store::specWithOneGroup(headName, {"n1"})};
        const QJsonObject state =
            stateOf({resource("acme_server.front", {{"id", "i-1"}, {"name", "front-1"}}),
                     resource("acme_server.worker[\"n1\"]", {{"id", "i-2"}}, "n1"),
                     resource("acme_network.net", {{"id", "n-1"}}), resource("random_password.p", {}),
                     resource("terraform_data.step", evidence)});
        const auto lossOf = [&](const QString& name) {
            return deploy::Losses::in({{"module.c." + name, Change::Action::Replace}}, state, deployment);
        };
        QVERIFY(lossOf("acme_server.front").head);
        QCOMPARE(lossOf("acme_network.net").head, networkCounts);
        QVERIFY(!lossOf("random_password.p").head && !lossOf("acme_server.worker[\"n1\"]").head);
        QCOMPARE(lossOf("acme_server.worker[\"n1\"]").nodes, QStringList("n1"));
    }

    void anExtraEntryIsNotTakenForTheConsumers()
    {
        for (const QString extra : {"p/a/r/database", "backup/ada", "tools/admin"}) {
            Cluster cluster{.deployment = {.moduleCall = "c"}};
            deploy::learnEntries(planWriting({"p/a/r/admin", "p/a/r/ada", extra}), cluster);
            QCOMPARE(cluster.credentialsRef, "secret/p/a/r/ada");
            QCOMPARE(cluster.adminRef, "secret/p/a/r/admin");
        }
        Cluster cluster{.deployment = {.moduleCall = "c"}};
        VERIFY_HAS(errorOf([&] {
                       deploy::learnEntries(planWriting({"p/one", "p/two"}), cluster);
                   }).text(),
                   "not clear which");
    }

    void theJournalNamesAProgramAndNoMore()
    {
        const QList<std::pair<QString, QString>> cases{{"", "a shell"},
                                                       {"sinfo", "sinfo"},
                                                       {"/usr/bin/mysql -phunter2", "mysql ..."},
                                                       {"echo hunter2\n| passwd", "echo ..."},
                                                       {"TOKEN=hunter2 deploy", "a command"},
                                                       {"'hunter2'", "a command"},
                                                       {"curl;hunter2", "a command"},
                                                       {"hvs.CAESIJlWh3n5Qx", "a command"}};
        for (const auto& [command, name] : cases) {
            QCOMPARE(workflows::journalNameOf(command), name);
        }
    }
};

SUITE(DeploymentsTest, "deployments")

} // namespace hpcdeck

#include "deployments_test.moc"
