#include "services/kubernetes/scaling.h"

#include "services/core/text.h"

namespace hpcdeck::kubernetes {
namespace {

constexpr auto sizeAnnotation = "hpcdeck/replicas";

QList<QJsonValue> workloadsOf(const QString& release, const Contents& contents)
{
    QList<QJsonValue> workloads = contents.all("Deployment") + contents.all("StatefulSet");
    workloads.removeIf([&](const QJsonValue& workload) {
        return workload["metadata"]["annotations"]["meta.helm.sh/release-name"] != release;
    });
    return workloads;
}

// In one write. Helm 3 does not mind who has set a field.
void resize(const QJsonValue& workload, int replicas, const QJsonValue& note, const Kubectl& kubectl)
{
    const QJsonObject patch{{"metadata", QJsonObject{{"annotations", QJsonObject{{sizeAnnotation, note}}}}},
                            {"spec", QJsonObject{{"replicas", replicas}}}};
    kubectl.run({"patch", workload["kind"].toString(), nameOf(workload), "--type=merge",
                 "--patch=" + compactJson(patch)});
}

} // namespace

QStringList runningJobsIn(const Contents& contents)
{
    QStringList names;
    for (const QJsonValue& job : contents.all("Job")) {
        if (job["status"]["active"].toInt() > 0) {
            names << nameOf(job);
        }
    }
    return names;
}

void scaleToNothing(const QString& release, const Kubectl& kubectl)
{
    for (const QJsonValue& workload : workloadsOf(release, Contents::of(kubectl))) {
        if (const int replicas = workload["spec"]["replicas"].toInt(); replicas > 0) {
            resize(workload, 0, QString::number(replicas), kubectl);
        }
    }
}

void scaleBack(const QString& release, const Kubectl& kubectl)
{
    for (const QJsonValue& workload : workloadsOf(release, Contents::of(kubectl))) {
        if (const QJsonValue size = workload["metadata"]["annotations"][sizeAnnotation]; size.isString()) {
            resize(workload, size.toString().toInt(), QJsonValue::Null, kubectl);
        }
    }
}

QList<Component> unsettledComponents(const QString& release, const Kubectl& kubectl)
{
    const Contents contents = Contents::of(kubectl);
    QStringList names;
    for (const QJsonValue& workload : workloadsOf(release, contents)) {
        names << nameOf(workload);
    }
    QList<Component> components = contents.components();
    components.removeIf([&](const Component& one) {
        const bool isSettled = one.wanted == 0 ? one.pods.isEmpty() : one.ready >= one.wanted;
        return isSettled || !names.contains(one.name);
    });
    return components;
}

} // namespace hpcdeck::kubernetes
