#include "tests/support/elastic.h"

#include "services/core/text.h"
#include "tests/support/suites.h"

#include <QJsonDocument>

namespace hpcdeck {
namespace {

Error withHeadsAccount(const QString& cluster, const QString& failure)
{
    return {failure, asRoot(cluster, "sinfo -Nho '%N %T %E'; squeue; tail -n 25 /var/log/hpc-power.log"), {}};
}

} // namespace

QString powerOfNodes(const QString& cluster)
{
    return each(json({"nodes", cluster}), "power").join(' ');
}

void awaitPower(const QString& cluster, const QString& wanted, int seconds)
{
    if (!eventually([&] { return powerOfNodes(cluster) == wanted; }, seconds)) {
        throw withHeadsAccount(cluster, "The nodes are not " + wanted + '.');
    }
}

void awaitJobState(const QString& cluster, const QString& job, const QString& wanted, int seconds)
{
    if (!eventually([&] { return stateOfJob(cluster, job) == wanted; }, seconds)) {
        throw withHeadsAccount(cluster, "Job " + job + " is not " + wanted + '.');
    }
}

QString submitJob(const QString& cluster, const QString& options, const QString& script)
{
    return asConsumer(cluster, "sbatch --parsable -o /dev/null " + options + " --wrap " + shellQuote(script));
}

QString stateOfJob(const QString& cluster, const QString& job)
{
    return asRoot(cluster, "squeue -h -t all -o %T -j " + job);
}

QString storyOfJob(const QString& cluster, const QString& job)
{
    return json({"job", "show", cluster, job})["story"].toString();
}

QStringList kindsOfProblems(const QString& cluster, const QStringList& options)
{
    const Output health = cli(QStringList{"health", cluster, "--json"} + options);
    QStringList kinds(health.out.startsWith('[') ? 0 : 1, health.err);
    for (const QJsonValue finding : QJsonDocument::fromJson(health.out).array()) {
        // A stand-in's light node has the load of this whole machine.
        if (finding["severity"] != "info" && finding["kind"] != "high-load") {
            kinds << finding["kind"].toString();
        }
    }
    kinds.sort();
    return kinds;
}

QString changeInputs(const QString& cluster, const QStringList& assignments, int exitCode)
{
    QStringList words{"change", cluster, "--yes"};
    for (const QString& assignment : assignments) {
        words << "--var" << assignment;
    }
    return must(words, exitCode);
}

} // namespace hpcdeck
