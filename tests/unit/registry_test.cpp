#include "models/actions/cluster_actions.h"
#include "models/details/finding_details.h"
#include "models/tables/filter.h"
#include "models/tables/registry.h"
#include "services/slurm/health.h"
#include "services/slurm/queries/statistics.h"
#include "services/slurm/slurm.h"
#include "tests/support/samples.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class RegistryTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // One query's answer, where it ended with that code and those errors.
    static slurm::SharedSnapshot failing(const slurm::Query& query, const QByteArray& errors)
    {
        const QByteArray clock = "\n~|~ clock\n1\n~|~ 0\n\n~|~\n";
        return slurm::readSnapshot(
            clock + "\n~|~ " + query.name.toUtf8() + "\n\n~|~ 1\n" + errors + "\n~|~\n", "~|~", {&query});
    }

private Q_SLOTS:
    void noNameOrKeyIsTakenTwice()
    {
        QStringList names;
        for (const tables::ViewSpec& view : tables::viewSpecs()) {
            names << view.name;
        }
        for (const actions::ClusterAction& action : actions::clusterActions()) {
            names << action.name;
        }
        QCOMPARE(names.removeDuplicates(), 0);

        for (const slurm::ActionSet* set : slurm::actionSets()) {
            // Those that the terminal console has on every table, and on the map.
            QStringList keys = QString("j k h l g G o w m s t q p c e F V").split(' ');
            for (const slurm::ActionSpec& action : set->actions) {
                keys << action.key;
            }
            QCOMPARE(keys.removeDuplicates(), 0);
        }
    }

    void commandsHelpAndCompletionFollowTheRegistries()
    {
        const QStringList commands = must({"__complete", ""}).split('\n');
        for (const tables::TableSpec& table : tables::tableSpecs()) {
            QCOMPARE(commands.contains(table.name), !table.fromStore);
        }
        for (const slurm::ActionSet* set : slurm::actionSets()) {
            for (const slurm::ActionSpec& action : set->actions) {
                VERIFY_HAS(must({"__complete", set->noun, ""}), action.verb + '\n');
                VERIFY_HAS(must({set->noun, action.verb, "--help"}), action.summary);
            }
        }
    }

    void onlyPrivateDataCountsAsHidden()
    {
        const slurm::Query& nodes = slurm::queries::nodes();
        const slurm::SharedSnapshot hidden =
            failing(nodes, "slurm_load_node error: Access/permission denied");
        VERIFY_HAS(hidden->failureOf(nodes).value().summary(), "may not see the nodes");
        for (const QByteArray& said :
             QByteArrayList{"scontrol: error: s_p_parse_file: unable to read \"/etc/slurm/slurm.conf\": "
                            "Permission denied",
                            "scontrol: error: Munge encode failed: Failed to access "
                            "\"/run/munge/munge.socket.2\": Permission denied",
                            "timeout: failed to run command 'scontrol': Permission denied"}) {
            const Error error = errorOf([&] { failing(nodes, said); });
            QCOMPARE(error.kind(), Error::Kind::Failed);
            QCOMPARE(error.why(), said);
        }
    }

    void aQueryThatFindingsDoNotNeedFailsAlone()
    {
        const slurm::Query& requests = slurm::queries::statistics();
        VERIFY_HAS(failing(requests, "sdiag: not found")->failureOf(requests).value().why(), "not found");
        VERIFY_HAS(snapshotOf({{&requests, "Something else\n"}})->failureOf(requests).value().why(),
                   "no requests by user");
    }

    void requestsAreReadByUser()
    {
        const QByteArray report = "Remote Procedure Call statistics by message type\n"
                                  "\tREQUEST_PING                            ( 1008) count:2      "
                                  "ave_time:50     total_time:100\n\n"
                                  "Remote Procedure Call statistics by user\n"
                                  "\troot            (       0) count:7      ave_time:134    total_time:940\n"
                                  "\ta long name@example.org(1234567890) count:4000000000 ave_time:3000   "
                                  "total_time:12000000000000\n\n"
                                  "Pending RPC statistics\n\tNo pending RPCs\n";
        const tables::SharedTable table =
            tableCalled("requests", snapshotOf({{&slurm::queries::statistics(), report}}));
        QCOMPARE(table->rowCount(), 2);
        QCOMPARE(table->json(0), QJsonObject({{"user", "root"}, {"count", 7}, {"seconds", 0.00094}}));
        QCOMPARE(table->json(1),
                 QJsonObject({{"user", "a long name@example.org"}, {"count", 4e9}, {"seconds", 12e6}}));
    }

    void aJobsRemedyFiltersByItsReason()
    {
        const slurm::SharedSnapshot snapshot = snapshotOf({}, jobText("7", "PENDING", "BadConstraints"));
        const tables::Link remedy = details::remediesOf(slurm::diagnose(*snapshot).first()).first();
        QCOMPARE(tables::Filter(remedy.filter).rowsOf(*tableCalled(remedy.view, snapshot)), QList({0}));
    }
};

SUITE(RegistryTest, "registry")

} // namespace hpcdeck

#include "registry_test.moc"
