#include "services/kubernetes/health.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::kubernetes {
namespace {

bool isMounted(const QJsonValue& claim, const Contents& contents)
{
    for (const QJsonValue& pod : contents.all("Pod")) {
        for (const QJsonValue volume : pod["spec"]["volumes"].toArray()) {
            if (volume["persistentVolumeClaim"]["claimName"] == nameOf(claim)) {
                return true;
            }
        }
    }
    return false;
}

// Each cloud has an annotation of its own for that.
bool isInternal(const QJsonValue& service)
{
    const QJsonValue annotations = service["metadata"]["annotations"];
    return annotations["service.beta.kubernetes.io/azure-load-balancer-internal"] == "true" ||
           annotations["service.beta.kubernetes.io/aws-load-balancer-scheme"] == "internal" ||
           annotations["networking.gke.io/load-balancer-type"] == "Internal";
}

// No site's network is larger than a /8.
bool letsInAnyone(const QJsonValue& service)
{
    const QStringList ranges = service["spec"]["loadBalancerSourceRanges"].toVariant().toStringList();
    return ranges.isEmpty() || !ranges.filter(QRegularExpression(R"(/[0-7]\s*\z)")).isEmpty();
}

} // namespace

QList<Finding> findingsOnPods(const Contents& contents, const QString& cluster)
{
    QList<Finding> findings;
    for (const Component& component : contents.components()) {
        if (component.trouble == Component::Trouble::Crashing) {
            findings << Finding{Severity::Critical,
                                component.name,
                                "A pod keeps crashing",
                                "`hpcdeck component log " + cluster + ' ' + component.name + "` shows why.",
                                component.message,
                                "pod-crashing"};
        } else if (component.trouble == Component::Trouble::Pending) {
            findings << Finding{component.ready == 0 ? Severity::Critical : Severity::Warning,
                                component.name,
                                "A pod does not start",
                                "Provide what the pod is waiting for. It then starts by itself.",
                                component.message,
                                "pod-pending"};
        }
    }
    return findings;
}

QList<Finding> findingsOnVolumes(const Contents& contents)
{
    QList<Finding> findings;
    for (const QJsonValue& claim : contents.all("PersistentVolumeClaim")) {
        const QString phase = claim["status"]["phase"].toString();
        // Some classes make a volume only for its first pod.
        const bool isAwaited = claim["spec"]["volumeName"].isString() || isMounted(claim, contents);
        if (phase != "Bound" && isAwaited) {
            findings << Finding{Severity::Critical,
                                nameOf(claim),
                                "The claim has no volume",
                                "Check its volume, its storage class and their driver.",
                                ("It is " + phase + ". " + contents.warningAbout(claim)).trimmed(),
                                "volume-unbound"};
        }
    }
    return findings;
}

QList<Finding> findingsOnCertificates(const QJsonArray& certificates)
{
    constexpr int daysOfNotice = 14;
    const QDateTime now = QDateTime::currentDateTimeUtc();
    QList<Finding> findings;
    for (const QJsonValue certificate : certificates) {
        const QDateTime end = timeOf(certificate["status"]["notAfter"]);
        const QDateTime renewal = timeOf(certificate["status"]["renewalTime"]);
        const QJsonValue ready = conditionOf(certificate, "Ready");
        const QString advice =
            "Check cert-manager, and its issuer " + certificate["spec"]["issuerRef"]["name"].toString() + '.';
        // One that is made to last a few days is always near its end.
        const bool isLate = renewal.isValid() ? renewal.addSecs(3600) < now : end < now.addDays(daysOfNotice);
        if (end.isValid() && (isLate || end < now)) {
            findings << Finding{end < now ? Severity::Critical : Severity::Warning,
                                nameOf(certificate),
                                end < now ? "The certificate has expired"
                                          : "The certificate expires, and was not renewed",
                                advice,
                                "Its end is " + localTime(end) + '.',
                                "certificate-expiring"};
        } else if (ready["status"] == "False" && timeOf(ready["lastTransitionTime"]).addSecs(300) < now) {
            findings << Finding{
                Severity::Warning,           nameOf(certificate),  "The certificate is not issued", advice,
                ready["message"].toString(), "certificate-missing"};
        }
    }
    return findings;
}

QList<Finding> findingsOnExposure(const Contents& contents, const QStringList& withLogin,
                                  const QString& advice)
{
    QList<Finding> findings;
    for (const QJsonValue& service : contents.all("Service")) {
        const bool isPublic = service["spec"]["type"] == "LoadBalancer" && !isInternal(service);
        if (isPublic && letsInAnyone(service) && !withLogin.contains(nameOf(service))) {
            findings << Finding{
                Severity::Critical,
                nameOf(service),
                "Anyone on the internet can use it",
                advice,
                "It has a public address, no login, and no source ranges that keep anyone out.",
                "exposed"};
        }
    }
    return findings;
}

} // namespace hpcdeck::kubernetes
