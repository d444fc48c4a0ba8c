#include "services/kubernetes/components.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::kubernetes {
namespace {

using Trouble = Component::Trouble;

constexpr int secondsToStart = 300;
// Between two crashes a container runs, or is shown as ended.
constexpr int secondsToRecover = 600;

QList<QJsonValue> containersOf(const QJsonValue& pod)
{
    QList<QJsonValue> containers;
    for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
        for (const QJsonValue container : pod["status"][list].toArray()) {
            containers << container;
        }
    }
    return containers;
}

qint64 secondsSince(const QJsonValue& time)
{
    return timeOf(time).secsTo(QDateTime::currentDateTimeUtc());
}

bool isCrashing(const QJsonValue& container)
{
    const QJsonValue end = container["lastState"]["terminated"];
    const bool keepsEnding = container["restartCount"].toInt() >= 3 && end["exitCode"].toInt() != 0 &&
                             secondsSince(end["finishedAt"]) < secondsToRecover;
    return keepsEnding || container["state"]["waiting"]["reason"] == "CrashLoopBackOff";
}

QString crashOf(const QJsonValue& container)
{
    const QJsonValue end = container["lastState"]["terminated"];
    const QString how =
        end["reason"] == "OOMKilled" ? "ran out of memory" : "ended with code " + plainJson(end["exitCode"]);
    return "The container " + container["name"].toString() + " keeps crashing. It last " + how + '.';
}

// KIND/NAME.
QString ownerOf(const QJsonValue& pod)
{
    const QJsonValue owner = pod["metadata"]["ownerReferences"][0];
    const QString name = owner["name"].toString();
    return owner["kind"] == "ReplicaSet" ? "Deployment/" + name.section('-', 0, -2)
                                         : owner["kind"].toString() + '/' + name;
}

Component componentOf(const QJsonValue& workload)
{
    const QJsonValue status = workload["status"];
    Component component{nameOf(workload), workload["kind"].toString()};
    if (component.kind == "DaemonSet") {
        component.wanted = status["desiredNumberScheduled"].toInteger();
    } else {
        component.wanted =
            component.kind == "Job" ? status["active"].toInteger() : workload["spec"]["replicas"].toInteger();
    }
    // A quota or a policy keeps its pods from being made.
    if (const QJsonValue failure = conditionOf(workload, "ReplicaFailure"); failure["status"] == "True") {
        component.trouble = Trouble::Pending;
        component.message = failure["message"].toString();
    }
    return component;
}

} // namespace

QString nameOf(const QJsonValue& item)
{
    return item["metadata"]["name"].toString();
}

QDateTime timeOf(const QJsonValue& text)
{
    return QDateTime::fromString(text.toString(), Qt::ISODate);
}

QJsonValue conditionOf(const QJsonValue& item, const QString& type)
{
    for (const QJsonValue condition : item["status"]["conditions"].toArray()) {
        if (condition["type"] == type) {
            return condition;
        }
    }
    return QJsonValue::Undefined;
}

Contents::Contents(const QJsonArray& items)
{
    for (const QJsonValue item : items) {
        m_byKind[item["kind"].toString()] << item;
    }
}

Contents Contents::of(const Kubectl& kubectl)
{
    return Contents(kubectl.items(
        {"deployments,statefulsets,daemonsets,jobs,pods,services,persistentvolumeclaims,events"}));
}

QString Contents::warningAbout(const QJsonValue& item) const
{
    QJsonValue latest;
    for (const QJsonValue& event : all("Event")) {
        const bool isIts =
            event["type"] == "Warning" && event["involvedObject"]["uid"] == item["metadata"]["uid"];
        if (isIts && event["lastTimestamp"].toString() >= latest["lastTimestamp"].toString()) {
            latest = event;
        }
    }
    return latest["message"].toString();
}

void Contents::addPod(const QJsonValue& pod, Component& component) const
{
    const auto note = [&](Trouble trouble, const QString& message) {
        if (trouble > component.trouble) {
            component.trouble = trouble;
            component.message = message;
        }
    };
    component.pods << nameOf(pod);
    const bool hasEnded = pod["status"]["phase"] == "Succeeded" || pod["status"]["phase"] == "Failed";
    if (hasEnded || pod["metadata"]["deletionTimestamp"].isString()) {
        return;
    }
    static const QRegularExpression isRefusal("Err|BackOff|Invalid");
    for (const QJsonValue& container : containersOf(pod)) {
        component.restarts += container["restartCount"].toInteger();
        const QJsonValue waiting = container["state"]["waiting"];
        if (isCrashing(container)) {
            note(Trouble::Crashing, crashOf(container));
        } else if (waiting["reason"].toString().contains(isRefusal)) {
            note(Trouble::Pending, waiting["reason"].toString() + ": " + waiting["message"].toString());
        }
    }
    if (conditionOf(pod, "Ready")["status"] == "True") {
        ++component.ready;
        return;
    }
    // An autoscaler takes minutes to add a node, and a large image to be pulled.
    const bool isLate = secondsSince(pod["metadata"]["creationTimestamp"]) > secondsToStart;
    const QString why = conditionOf(pod, "PodScheduled")["message"].toString(warningAbout(pod));
    note(isLate ? Trouble::Pending : Trouble::Starting, why.isEmpty() ? "A pod is not ready yet." : why);
}

QString Contents::addressOf(const QJsonValue& workload) const
{
    const QJsonValue labels = workload["spec"]["template"]["metadata"]["labels"];
    for (const QJsonValue& service : all("Service")) {
        const QJsonObject selector = service["spec"]["selector"].toObject();
        const auto fits = [&](const QString& key) { return labels[key] == selector[key]; };
        const QJsonValue way = service["status"]["loadBalancer"]["ingress"][0];
        if (way.isObject() && !selector.isEmpty() && std::ranges::all_of(selector.keys(), fits)) {
            return way["ip"].toString(way["hostname"].toString()) + ':' +
                   plainJson(service["spec"]["ports"][0]["port"]);
        }
    }
    return {};
}

QList<Component> Contents::components() const
{
    QHash<QString, Component> found;
    for (const QJsonValue& workload :
         all("Deployment") + all("StatefulSet") + all("DaemonSet") + all("Job")) {
        Component component = componentOf(workload);
        component.address = addressOf(workload);
        found[component.kind + '/' + component.name] = component;
    }
    for (const QJsonValue& pod : all("Pod")) {
        QString owner = ownerOf(pod);
        if (!found.contains(owner)) {
            owner = "Pod/" + nameOf(pod);
            found[owner] = {
                .name = nameOf(pod), .kind = "Pod", .wanted = pod["status"]["phase"] == "Succeeded" ? 0 : 1};
        }
        addPod(pod, found[owner]);
    }
    QList<Component> components = found.values();
    std::ranges::sort(components, [](const Component& a, const Component& b) {
        return compareNaturally(a.name + ' ' + a.kind, b.name + ' ' + b.kind) < 0;
    });
    return components;
}

QString logOf(const QString& component, int lines, const Kubectl& kubectl)
{
    const Contents contents = Contents::of(kubectl);
    QStringList names;
    QStringList pods;
    for (const Component& one : contents.components()) {
        names << one.name;
        pods << (one.name == component ? one.pods : QStringList());
    }
    if (!names.contains(component)) {
        throw Error::input("There is no component \"" + component.left(60) + "\".", {},
                           didYouMean(component, names) + "`hpcdeck components` lists them.");
    }
    QString log;
    for (const QJsonValue& pod : contents.all("Pod")) {
        for (const QJsonValue& container :
             pods.contains(nameOf(pod)) ? containersOf(pod) : QList<QJsonValue>()) {
            const bool isWaiting = container["state"]["waiting"].isObject();
            if (isWaiting && !container["lastState"]["terminated"].isObject()) {
                continue;
            }
            const QString name = container["name"].toString();
            log += "--- " + nameOf(pod) + ", " + name + (isWaiting ? ", before it last ended\n" : "\n");
            log += QString::fromUtf8(
                kubectl.run({"logs", nameOf(pod), "--container=" + name, "--tail=" + QString::number(lines),
                             "--limit-bytes=1000000", isWaiting ? "--previous=true" : "--previous=false"}));
        }
    }
    return log.isEmpty() ? "No container of " + component + " has run yet.\n" : log;
}

} // namespace hpcdeck::kubernetes
