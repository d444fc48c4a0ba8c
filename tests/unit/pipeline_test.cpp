#include "services/cluster/status.h"
#include "services/core/files.h"
#include "services/deploy/converge.h"
#include "services/store/places.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// Plans what it is told to, and notes what it is asked. The cluster has no way in, so no node is waited for.
class FakeTofu : public tofu::Tofu {
public:
    FakeTofu() : Tofu({}, {}, {}, -1) {}

    void init(Progress& /*progress*/) const override {}
    tofu::Plan plan(const tofu::PlanOptions& options, Progress& /*progress*/) const override
    {
        replaced = options.replace;
        return {.changes = changes};
    }
    QJsonObject inspect(const tofu::Plan& /*plan*/, const Progress& /*progress*/) const override
    {
        const QString plan =
            R"({"resource_changes": [{"address": "module.c.module.configure.terraform_data.manifest",
  "mode": "managed", "change": {"after": {"input": {"version": %1, "deployment_id": "d",
    "spec": {"head": {"name": "h"}, "home_size_gb": %2, "groups": [{"name": "gpu", "nodes": ["g1"]}]},
    "node_addresses": {"g1": 254},
    "addresses": {"head": "acme_server.front", "nodes": "acme_server.worker",
                  "volume": "acme_disk.data"}}}}}],
"prior_state": {"values": {"root_module": {"resources": [
  {"address": "module.c.acme_server.front", "mode": "managed"},
  {"address": "module.c.acme_network.net", "mode": "managed"}]}}}})";
        return parseJsonObject(plan.arg(version).arg(homeSizeGb), "plan");
    }
    QJsonObject apply(const tofu::Plan& /*plan*/, Progress& /*progress*/) const override
    {
        ++applies;
        if (failure) {
            failure->raise();
        }
        return {};
    }

    QList<Change> changes{{"module.c.acme_network.net", Change::Action::Replace}};
    int version = 1;
    int homeSizeGb = 100;
    std::optional<Error> failure;
    mutable QStringList replaced;
    mutable int applies = 0;
};

class PipelineTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::shared_ptr<FakeTofu> m_tofu;

    Cluster cluster() { return m_box.value().cluster("c"); }
    QJsonObject inputs() { return deploy::DeploymentFolder(cluster().deployment).inputs(); }

    void change(Progress& progress, const QJsonObject& values = {{"size", 2}},
                const QStringList& replace = {})
    {
        const auto steps = [&](deploy::Operation& operation) {
            operation.useTofu(m_tofu);
            store::PendingOperation what = deploy::changeOf(operation.cluster);
            what.replace << replace;
            operation.propose(values);
            deploy::converge(operation, what, {.title = "Change?"});
        };
        deploy::Operation::run({.cluster = "c", .operation = "change"}, m_box.value().services(), progress,
                               steps);
    }

private Q_SLOTS:
    void init()
    {
        m_tofu = std::make_shared<FakeTofu>();
        Services& services = m_box.emplace().services();
        const store::Deployment deployment{.id = "d",
                                           .folder = makePrivateFolder(store::ownFolderOf("c")),
                                           .moduleCall = "c",
                                           .encrypted = false};
        services.store.add({.name = "c",
                            .provider = "acme",
                            .deployment = deployment,
                            .vault = services.vault().settings()});
        Answers yes;
        const auto create = [&](deploy::Operation& operation) {
            operation.useTofu(m_tofu);
            operation.propose({{"size", 1}});
            deploy::converge(operation, {Work::Create}, {.title = "Create?"});
        };
        deploy::Operation::run({.cluster = "c", .operation = "create"}, services, yes, create);
        m_tofu->applies = 0;
    }

    void cleanup() { m_box.reset(); }

    void theRecordLearnsTheSpecAndPinsTheAddresses()
    {
        QCOMPARE(cluster().deployment.spec.allNodes(), QStringList({"h", "g1"}));
        QCOMPARE(inputs(), QJsonObject({{"size", 1}, {"node_addresses", QJsonObject{{"g1", 254}}}}));
        QVERIFY(!cluster().pending);
    }

    void aDeclinedReviewLeavesNoTrace()
    {
        Answers no({}, false);
        QCOMPARE(errorOf([&] { change(no); }).kind(), Error::Kind::Cancelled);
        QCOMPARE(m_tofu->applies, 0);
        QCOMPARE(inputs().value("size"), 1);
        QVERIFY(!cluster().pending);
    }

    void onlyTheManifestsHeadNeedsConsent()
    {
        Answers yes;
        change(yes);
        QCOMPARE(yes.asked.size(), 1);
        m_tofu->changes = {{"module.c.acme_server.front", Change::Action::Replace}};
        change(yes);
        QCOMPARE(yes.asked.last().consent, "replace-head");
        VERIFY_HAS(yes.asked.last().detail, "stay on the volume");
    }

    void theVolumeIsNeverReplacedDeletedOrShrunk()
    {
        Answers yes;
        for (const Change::Action action : {Change::Action::Replace, Change::Action::Destroy}) {
            m_tofu->changes = {{"module.c.acme_disk.data", action}};
            VERIFY_HAS(errorOf([&] { change(yes); }).text(), "would delete the volume");
        }
        m_tofu->changes = {{"module.c.acme_disk.data", Change::Action::Change}};
        m_tofu->homeSizeGb = 99;
        QCOMPARE(errorOf([&] { change(yes); }).field(), "home_size_gb");
        QVERIFY(yes.asked.isEmpty() && m_tofu->applies == 0);
        QCOMPARE(cluster().deployment.spec.homeSizeGb, 100);
    }

    void aFailedApplyStaysPendingAndTheNextOneGoesOn()
    {
        Answers yes;
        m_tofu->failure = Error("No quota.", {}, {});
        QCOMPARE(errorOf([&] {
                     change(yes, {{"size", 2}}, {"module.c.acme_network.net"});
                 }).summary(),
                 "No quota.");
        QCOMPARE(cluster::statusOf(cluster()), cluster::Status::Failed);
        QCOMPARE(cluster().pending.name(), "change");
        QCOMPARE(inputs().value("size"), 2);

        m_tofu->failure.reset();
        change(yes);
        QCOMPARE(m_tofu->replaced, QStringList("module.c.acme_network.net"));
        QVERIFY(!cluster().pending);
    }

    void otherUnfinishedWorkIsNotHidden()
    {
        m_box.value().services().store.update("c",
                                              [](Cluster& stored) { stored.pending.work = Work::Destroy; });
        Answers yes;
        VERIFY_HAS(errorOf([&] { change(yes); }).text(), "unfinished destroy");
    }

    void aNewerManifestIsRefused()
    {
        m_tofu->version = 2;
        Answers yes;
        VERIFY_HAS(errorOf([&] { change(yes); }).text(), "newer than this hpcdeck");
    }
};

SUITE(PipelineTest, "pipeline")

} // namespace hpcdeck

#include "pipeline_test.moc"
