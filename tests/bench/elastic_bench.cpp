#include "elastic_bench.h"

#include "measure.h"
#include "services/deploy/cloud_order.h"
#include "services/local/local_nodes.h"
#include "tests/support/elastic.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

#include <future>

namespace hpcdeck {
namespace {

constexpr int elasticRounds = 3;

// It waits until each slurmd has started since then, and registered.
constexpr auto awaitRegistrationScript = R"sh(
since=$(date +%s)
until SLURM_TIME_FORMAT=%s scontrol show nodes | grep -o 'SlurmdStartTime=[^ ]*' |
  awk -F= -v since=$since '$2 + 0 < since { exit 1 }'; do sleep 0.5; done
)sh";

// It prints the times of the submission, the allocation, the last registration, and the script's start.
constexpr auto wakingJobScript = R"sh(
cd; rm -f began; date +%s.%N
sbatch -Q -o /dev/null -N $(sinfo -ho %D) --wrap 'date +%s.%N >began'
while [ "$(squeue -ho %T)" = PENDING ]; do sleep 0.1; done; date +%s.%N
while sinfo -ho %T | grep -q '[#~]'; do sleep 0.5; done; date +%s.%N
until [ -s began ]; do sleep 0.5; ls >/dev/null; done; cat began
)sh";

double medianOf(QList<double> times)
{
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void compareStarts(const QString& what, int nodes, const std::function<void()>& switchOff,
                   const std::function<void()>& switchOn)
{
    QList<double> bare;
    for (int round = 0; round < elasticRounds; ++round) {
        switchOff();
        bare << timeOf([&] {
            std::future<QString> registered =
                std::async(std::launch::async, asRoot, "c", awaitRegistrationScript, QString());
            switchOn();
            registered.get();
        });
        waitUntil(
            "they are idle", [&] { return conditionsOf("c") == QStringList(nodes, "idle"); }, 300);
    }

    changeInputs("c", {"compute_always_on=0", "idle_minutes=0"});
    QList<double> woken;
    QList<double> running;
    for (int round = 0; round < elasticRounds; ++round) {
        awaitPower("c", QStringList(nodes, "off").join(' '), 600);
        const QStringList times = asConsumer("c", wakingJobScript).split('\n');
        woken << times.value(2).toDouble() - times.value(1).toDouble();
        running << times.value(3).toDouble() - times.value(0).toDouble();
    }
    report("waking " + what, seconds(medianOf(woken)) + ", " + ratio(medianOf(woken), medianOf(bare)) +
                                 " of their bare start's " + seconds(medianOf(bare)) +
                                 "; submit to running " + seconds(medianOf(running)));
}

} // namespace

void benchElastic()
{
    Sandbox box;
    box.haveCluster({"compute_node_count=32"});
    const Cluster cluster = box.cluster("c");
    const auto switchOff = [&] {
        for (const QString& node : cluster.deployment.spec.computeNodes()) {
            crash(cluster, "nodes/" + node);
        }
        waitUntil("all are off", [&] { return local::LocalNodes(cluster).stoppedNodes().size() == 32; });
    };
    Progress unheard;
    compareStarts("32 local nodes", 32, switchOff, [&] { local::LocalNodes(cluster).start(unheard); });
}

void benchElasticMachine()
{
    Sandbox box;
    const OvhStandIn standIn(box, "virtual");
    standIn.addAccount("prod");
    QStringList create{"create",      "c", "--provider", "ovh",       "--account",  "prod",
                       "--requester", "r", "--yes",      "--consent", "local-state"};
    for (const char* input :
         {"region=GRA11", "compute_node_count=1", "home_size_gb=10", "accounting=false", "image=Debian 13",
          "head_flavor=d2-2", "compute_flavor=d2-2", "compute_cpus=1"}) {
        create << "--var" << input;
    }
    must(create);
    Progress unheard;
    const std::unique_ptr<cloud::Project> project =
        deploy::projectOf(box.cluster("c"), box.services(), unheard);
    const QStringList instance{standIn.idOf("instance", "-compute-1")};
    compareStarts(
        "a QEMU machine", 1, [&] { project->bringInstancesTo(cloud::Instance::Power::Off, instance); },
        [&] { project->bringInstancesTo(cloud::Instance::Power::On, instance); });
}

} // namespace hpcdeck
