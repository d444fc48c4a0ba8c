#include "services/deploy/workloads.h"

#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/deploy/readiness.h"
#include "services/kubernetes/scaling.h"

namespace hpcdeck::deploy {
namespace {

constexpr std::chrono::seconds betweenLooks(2);

kubernetes::Kubectl kubectlOf(const Operation& operation)
{
    return kubectlFor(operation.cluster, operation.services, operation.progress);
}

void awaitWorkloads(const QString& goal, const kubernetes::Kubectl& kubectl, const Operation& operation)
{
    const std::chrono::seconds limit = timeoutFor(operation).limit;
    const QDeadlineTimer deadline(limit);
    for (qsizetype reported = 0;; operation.progress.pause(betweenLooks)) {
        const QList<kubernetes::Component> left =
            kubernetes::unsettledComponents(releaseOf(operation.cluster), kubectl);
        if (left.isEmpty()) {
            return;
        }
        if (deadline.hasExpired()) {
            throw Error("After " + duration(limit.count()) + ", " +
                            counted(left.size(), "component has", "components have") + " yet to " + goal +
                            '.',
                        (left.first().name + ": " + left.first().message).trimmed(),
                        "`hpcdeck components " + operation.cluster.name +
                            "` shows each. Once that is fixed, recover the cluster.");
        }
        if (std::exchange(reported, left.size()) != left.size()) {
            operation.progress.step("Waiting for " + counted(left.size(), "component") + " to " + goal);
        }
    }
}

} // namespace

QStringList warningOfKubernetesJobs(const QString& way, const Operation& operation)
{
    if (way == "requeue") {
        throw Error::input("Kubernetes has no queue to put jobs back in.", {}, "Choose wait or kill.");
    }
    const QStringList jobs = kubernetes::runningJobsIn(kubernetes::Contents::of(kubectlOf(operation)));
    if (jobs.isEmpty()) {
        return {};
    }
    return {counted(jobs.size(), "running job") +
            (way == "kill" ? " will be killed: " : " will be waited for: ") + jobs.mid(0, 20).join(", ") +
            '.'};
}

void endKubernetesJobs(const QString& way, const Operation& operation)
{
    const kubernetes::Kubectl kubectl = kubectlOf(operation);
    const std::chrono::seconds limit(operation.services.store.setting("busy_timeout").toInteger(3600));
    const QDeadlineTimer deadline(limit);
    for (qsizetype reported = 0;; operation.progress.pause(betweenLooks)) {
        const QStringList jobs = kubernetes::runningJobsIn(kubernetes::Contents::of(kubectl));
        if (jobs.isEmpty()) {
            return;
        }
        if (way == "kill") {
            kubectl.run(QStringList{"delete", "jobs", "--ignore-not-found", "--wait=false"} + jobs);
        } else if (way.isEmpty() && deadline.hasExpired()) {
            throw Error("After " + duration(limit.count()) +
                            ", these jobs still run: " + jobs.mid(0, 20).join(", ") + '.',
                        "Nothing has changed.", "Try again later. `stop` takes --busy-nodes wait or kill.");
        } else if (std::exchange(reported, jobs.size()) != jobs.size()) {
            operation.progress.step("Waiting for " + counted(jobs.size(), "job") +
                                    " to end: " + jobs.mid(0, 5).join(", "));
        }
    }
}

void stopWorkloads(const Operation& operation)
{
    const kubernetes::Kubectl kubectl = kubectlOf(operation);
    operation.progress.step("Stopping the components");
    kubernetes::scaleToNothing(releaseOf(operation.cluster), kubectl);
    awaitWorkloads("stop", kubectl, operation);
}

void startWorkloads(const Operation& operation)
{
    const kubernetes::Kubectl kubectl = kubectlOf(operation);
    operation.progress.step("Starting the components");
    kubernetes::scaleBack(releaseOf(operation.cluster), kubectl);
    awaitWorkloads("become ready", kubectl, operation);
}

} // namespace hpcdeck::deploy
