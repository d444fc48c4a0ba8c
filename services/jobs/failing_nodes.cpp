#include "services/jobs/failing_nodes.h"

#include "services/core/text.h"
#include "services/slurm/health.h"
#include "services/slurm/host_list.h"

#include <QSet>

#include <cmath>
#include <map>

namespace hpcdeck::jobs {
namespace {

using Runs = QList<const slurm::Run*>;

constexpr qsizetype runsOfEachNode = 30;
constexpr qsizetype fewestFailures = 5;
constexpr qsizetype fewestUsers = 2;
constexpr qsizetype fewestRunsElsewhere = 3;

// Only a run that ended by itself tells of its node. One that was cancelled, or met a limit, does not.
bool isTelling(const slurm::Run& run)
{
    constexpr int widestJob = 64;
    static const QStringList states{"COMPLETED", "FAILED", "NODE_FAIL", "BOOT_FAIL"};
    return run.start > 0 && run.nodes <= widestJob && states.contains(run.state) && !run.isPlaceholder();
}

// Runs that would all fail for one mistake: an array, or a user's jobs of one name.
QString workOf(const slurm::Run& run)
{
    return run.user + '\n' + (run.arrayId().isEmpty() ? "name " + run.name : "array " + run.arrayId());
}

struct Tally {
    qsizetype failed = 0;
    qsizetype all = 0;

    void add(const slurm::Run& run)
    {
        failed += run.hasFailed() ? 1 : 0;
        ++all;
    }
    double rate() const { return all > 0 ? static_cast<double>(failed) / static_cast<double>(all) : 0; }
};

Tally tallyOf(const Runs& runs)
{
    Tally tally;
    for (const slurm::Run* run : runs) {
        tally.add(*run);
    }
    return tally;
}

// Those with at least two failures, so that one stray failure makes nobody a witness.
QStringList witnessesIn(const Runs& runs)
{
    std::map<QString, Tally> byUser;
    for (const slurm::Run* run : runs) {
        byUser[run->user].add(*run);
    }
    QStringList users;
    for (const auto& [user, tally] : byUser) {
        if (tally.failed >= 2) {
            users << user;
        }
    }
    return users;
}

// The latest runs, back to where failures most outnumber the rest: that is when the node went bad, if it did.
Runs sinceItWentBad(const Runs& runs)
{
    qsizetype lead = 0;
    qsizetype largestLead = 0;
    qsizetype length = 0;
    for (qsizetype index = 0; index < runs.size(); ++index) {
        lead += runs[index]->hasFailed() ? 1 : -1;
        if (lead > largestLead) {
            largestLead = lead;
            length = index + 1;
        }
    }
    return runs.first(length);
}

// That a sound node has so many failures or more, where runs fail at that rate.
double chanceOf(const Tally& tally, double rate)
{
    double chance = 0;
    double ofExactly = std::pow(1 - rate, tally.all);
    for (qsizetype failed = 0; failed <= tally.all; ++failed) {
        chance += failed >= tally.failed ? ofExactly : 0;
        ofExactly *=
            static_cast<double>(tally.all - failed) / static_cast<double>(failed + 1) * rate / (1 - rate);
    }
    return chance;
}

// Three good runs in a row end it.
bool failsOften(const Runs& runs)
{
    const Tally tally = tallyOf(runs);
    return tally.failed >= fewestFailures && tallyOf(runs.mid(0, 3)).failed > 0 &&
           witnessesIn(runs).size() >= fewestUsers;
}

// Leaves out work that fails elsewhere too. An array that ran nowhere else counts once.
Runs evidenceIn(Runs runs, const QHash<QString, Tally>& elsewhere)
{
    QSet<QString> counted;
    runs.removeIf([&](const slurm::Run* run) {
        const QString work = workOf(*run);
        if (elsewhere.contains(work)) {
            return elsewhere[work].rate() >= 0.5;
        }
        const bool isRepeated = !run->arrayId().isEmpty() && counted.contains(work);
        counted << work;
        return isRepeated;
    });
    return runs;
}

// A broken array counts as one failure, so that it hides no node. A few runs prove no rate to be 0 or 1.
double usualRateOf(const QHash<QString, Tally>& works)
{
    Tally usual{1, 2};
    for (auto it = works.begin(); it != works.end(); ++it) {
        const bool isBroken = it->rate() >= 0.5 && it.key().contains("\narray ");
        usual.failed += isBroken ? 1 : it->failed;
        usual.all += isBroken ? 1 : it->all;
    }
    return usual.rate();
}

Finding findingAbout(const QString& node, const Runs& evidence, const Tally& elsewhere)
{
    constexpr qsizetype mostNamed = 12;
    QStringList ids;
    for (const slurm::Run* run : evidence) {
        if (run->hasFailed()) {
            ids << run->id;
        }
    }
    const QString jobs = ids.mid(0, mostNamed).join(", ") + (ids.size() > mostNamed ? " and more" : "");
    return slurm::aboutNodes(
        {.severity = Severity::Critical,
         .message = "jobs fail there far more often than elsewhere",
         .advice = "Drain the node, so that it gets no more jobs. The failed jobs' output and the node's "
                   "slurmd log may show why.",
         .evidence = QString("%1 of its last %2 failed, among them those of %3: %4. Elsewhere %5 of %6 did.")
                         .arg(grouped(ids.size()), counted(evidence.size(), "job"),
                              witnessesIn(evidence).mid(0, mostNamed).join(", "), jobs,
                              grouped(elsewhere.failed), grouped(elsewhere.all)),
         .kind = "failing-jobs"},
        {node});
}

} // namespace

QList<Finding> findFailingNodes(const QList<slurm::Run>& runs)
{
    QHash<QString, QStringList> nodesByList;
    std::map<QString, Runs> byNode;
    Runs telling;
    for (const slurm::Run& run : runs) {
        if (!isTelling(run)) {
            continue;
        }
        telling << &run;
        if (!nodesByList.contains(run.nodeList)) {
            nodesByList[run.nodeList] = slurm::hostsIn(run.nodeList);
        }
        for (const QString& node : nodesByList.value(run.nodeList)) {
            if (Runs& own = byNode[node]; own.size() < runsOfEachNode) {
                own << &run;
            }
        }
    }

    // Where most nodes fail, the cause is none of theirs.
    const size_t nodesWithRuns = byNode.size();
    std::erase_if(byNode, [](const auto& entry) { return !failsOften(sinceItWentBad(entry.second)); });
    if (byNode.empty() || byNode.size() * 2 > nodesWithRuns) {
        return {};
    }

    // Nodes that are suspects too would make each other look normal.
    telling.removeIf([&](const slurm::Run* run) {
        const QStringList nodes = nodesByList.value(run->nodeList);
        return std::any_of(nodes.begin(), nodes.end(),
                           [&](const QString& node) { return byNode.contains(node); });
    });
    QHash<QString, Tally> elsewhere;
    for (const slurm::Run* run : std::as_const(telling)) {
        elsewhere[workOf(*run)].add(*run);
    }

    const double usualRate = usualRateOf(elsewhere);
    QList<Finding> findings;
    for (const auto& [node, own] : byNode) {
        const Runs evidence = sinceItWentBad(evidenceIn(own, elsewhere));
        const Tally tally = tallyOf(evidence);
        // Among many nodes, one is bound to have bad luck.
        const bool isBadLuck = chanceOf(tally, usualRate) * static_cast<double>(nodesWithRuns) > 0.01;
        if (telling.size() >= fewestRunsElsewhere && failsOften(evidence) && tally.rate() >= 2 * usualRate &&
            !isBadLuck) {
            findings << findingAbout(node, evidence, tallyOf(telling));
        }
    }
    return findings;
}

} // namespace hpcdeck::jobs
