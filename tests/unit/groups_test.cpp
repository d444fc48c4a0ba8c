#include "services/catalog/catalog.h"
#include "services/catalog/check.h"
#include "services/catalog/values.h"
#include "services/cloud/images.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/tofu/tofu.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// The rules of the inputs, and the module `design`, by real OpenTofu and with no cluster.
class GroupInputsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    // What the design makes of these arguments of a provider's module.
    Output design(const QString& arguments, const QString& expression)
    {
        const QString folder = m_box.path("hpc/root");
        if (!QFile::exists(folder)) {
            copyFolder(catalog::builtInFolder() + "/hpc/design", m_box.path("hpc/design"));
            copyFolder(catalog::builtInFolder() + "/hpc/local", folder,
                       {"main.tf", "outputs.tf", "launcher"});
            must(Command{tofu::tofuProgram(), {"init"}, folder, tofu::tofuEnvironment()});
        }
        m_box.write("hpc/root/terraform.tfvars",
                    ("deployment_id = \"d\"\ncloud_account = \"a\"\nrequester_unique_id = \"r\"\nname_prefix "
                     "= \"s\"\n" +
                     arguments)
                        .toUtf8());
        m_box.write("hpc/root/out.tf", ("output \"it\" { value = " + expression + " }").toUtf8());
        const Output applied = run(
            {tofu::tofuProgram(), {"apply", "-auto-approve", "-no-color"}, folder, tofu::tofuEnvironment()});
        return applied.ok()
                   ? run({tofu::tofuProgram(), {"output", "-json", "it"}, folder, tofu::tofuEnvironment()})
                   : applied;
    }

    QString hostsFor(const QString& arguments)
    {
        const Output output =
            design(arguments, "{ for name, node in module.design.nodes : name => node.host }");
        return (output.out.trimmed().replace('"', "") + output.err).simplified();
    }

private Q_SLOTS:
    void badInputIsNamed_data()
    {
        QTest::addColumn<QString>("assignment");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* assignment, const char* message) {
            QTest::newRow(assignment) << assignment << message;
        };
        row(R"(node_groups={"a b"={count=1}})", R"(cannot be called "a b")");
        row("node_groups={compute={count=1}}", R"(cannot be called "compute")");
        row("node_groups={gpu={count=1.5}}", "whole number");
        row("node_groups={gpu={count=31}}", "together can have 32 nodes");
        row(R"(node_groups={gpu={count=1,features=["a;b"]}})", "A feature is");
        row(R"(partitions={short={groups=["gpu"]}})", "There is no group gpu");
        row("partitions={short={groups=[]}}", "at least one group");
        row(R"(partitions={"a=b"={groups=["compute"]}})", R"(cannot be called "a=b")");
        row(R"(partitions={a={groups=["compute"],default=true},b={groups=["compute"],default=true}})",
            "a and b are");
        row(R"(partitions={a={groups=["compute"],max_time="2:00"}})", "Write a time as 2d");
        row(R"(packages=["gcc; reboot"])", "as apt does");
        row(R"(mounts={"/home/data"="n:/d"})", "outside /home");
        row(R"(mounts={"/data"="n:/d x"})", "SERVER:/PATH");
        row("home_size_gb=5", "from 10");
    }

    void badInputIsNamed()
    {
        const QFETCH(QString, assignment);
        const QFETCH(QString, message);
        Progress unheard;
        const catalog::Module module = catalog::module("hpc", "local");
        const QJsonObject values = catalog::gatherValues(module, {}, {assignment}, unheard);
        const QList<catalog::Problem> problems =
            catalog::checkValues(module, values, unheard, {.complete = false});
        QCOMPARE(problems.size(), 1);
        QCOMPARE(problems.first().input, assignment.section('=', 0, 0));
        VERIFY_HAS(problems.first().message, message);
    }

    void otherGroupsTakeHostsFromTheTopAndKeepThem()
    {
        QCOMPARE(hostsFor("node_groups = { gpu = { count = 2 } }"),
                 "{s-compute-1:60,s-compute-2:61,s-gpu-1:254,s-gpu-2:253}");
        QCOMPARE(
            hostsFor("compute_node_count = 0\nnode_groups = { big = { count = 1 }, gpu = { count = 1 } }\n"
                     "node_addresses = { s-gpu-1 = 254, s-gpu-2 = 253 }"),
            "{s-big-1:252,s-gpu-1:254}");
        const QString small = "cluster_cidr = \"10.0.0.0/26\"\nnode_groups = { big = { count = 1 } }\n";
        QCOMPARE(hostsFor(small + "node_addresses = { s-gone-1 = 62 }"),
                 "{s-big-1:62,s-compute-1:60,s-compute-2:61}");
        VERIFY_HAS(hostsFor(small + "compute_node_count = 3"), "has no room");
        VERIFY_HAS(hostsFor(small + "node_addresses = { s-big-1 = 61 }"), "s-big-1 cannot keep its host");
    }

    void everyGroupHasAPartitionAndOneIsTheDefault()
    {
        const auto partitionsFor = [this](const QString& arguments) {
            const QString each = R"([for name, p in module.design.partitions : join(" ", compact(concat()"
                                 R"([name, p.default ? "default" : "", p.max_minutes], p.groups)))])";
            return design("node_groups = { gpu = { count = 1 } }\n" + arguments, each).out.trimmed();
        };
        QCOMPARE(partitionsFor({}), R"(["gpu gpu","main default compute"])");
        QCOMPARE(partitionsFor("compute_node_count = 0"), R"(["gpu default gpu","main compute"])");
        QCOMPARE(
            partitionsFor(R"(partitions = { all = { groups = ["gpu", "compute"], max_time = "1d2h3m" } })"),
            R"(["all default 1563 compute gpu"])");
    }

    void anImageMustSuitTheHeadAndTheVolume()
    {
        const auto suits = [](const QString& head, const QString& group, const QString& earlier = {}) {
            const store::ClusterSpec before{.head = {.name = earlier.isEmpty() ? "" : "h", .image = earlier},
                                            .homeSizeGb = earlier.isEmpty() ? 0 : 10};
            return succeeds([&] {
                cloud::requireSuitableImages({.head = {.image = head}, .groups = {{.image = group}}}, before);
            });
        };
        QVERIFY(suits("Ubuntu 24.04", "Ubuntu 24.04 - NVIDIA") && suits("Debian 13", "Ubuntu 24.04"));
        QVERIFY(!suits("Ubuntu 24.04", "Debian 13") && !suits("Debian 13", "Debian 12"));
        QVERIFY(!suits("Debian 11", "Debian 11") && !suits("Debian 13", "AlmaLinux 9"));
        QVERIFY(suits("Debian 13", "Debian 13", "Ubuntu 24.04") && suits("Mine", "Mine", "Mine"));
        QVERIFY(!suits("Debian 12", "Debian 12", "Debian 13") &&
                !suits("Debian 13", "Debian 13", "Debian 12"));
    }
};

SUITE(GroupInputsTest, "groups")

} // namespace hpcdeck

#include "groups_test.moc"
