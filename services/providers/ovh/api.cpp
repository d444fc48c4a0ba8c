#include "services/providers/ovh/api.h"

#include "services/core/text.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck::providers {
namespace {

// What a cluster takes of a region's quota. All flavors share it.
struct Demand {
    qint64 instances = 0;
    qint64 cores = 0;
    qint64 memoryMb = 0;
    qint64 gateways = 1;
    qint64 floatingIps = 1;
};

void requireQuota(const QString& what, qint64 needed, const QJsonValue& most, const QJsonValue& used,
                  const QString& region, const QString& field)
{
    // A negative limit is none.
    const qint64 left = std::max<qint64>(most.toInteger() - used.toInteger(), 0);
    if (most.toInteger(-1) >= 0 && needed > left) {
        throw Error::input("The project's quota in " + region + " is too small.",
                           QString("The cluster needs %1 more %2, and %3 are left.")
                               .arg(grouped(needed), what, grouped(left)),
                           "Ask for less, or raise the quota in OVH's console.", field);
    }
}

bool isGranted(const QJsonArray& rules, const QString& method, const QString& path)
{
    return std::any_of(rules.begin(), rules.end(), [&](const QJsonValue& rule) {
        const QString pattern = QRegularExpression::escape(rule["path"].toString()).replace("\\*", ".*");
        return rule["method"] == method &&
               path.contains(QRegularExpression(QRegularExpression::anchoredPattern(pattern)));
    });
}

} // namespace

OvhApi::OvhApi(vault::SecretValues account, Progress& progress)
    : m_progress(progress), m_client(std::move(account), progress)
{
}

QString OvhApi::project() const
{
    return "/cloud/project/" + QUrl::toPercentEncoding(m_client.projectId());
}

QString OvhApi::floatingIps() const
{
    return "/v2/publicCloud/project/" + QUrl::toPercentEncoding(m_client.projectId()) + "/publicIp/floating";
}

void OvhApi::requireProject()
{
    if (m_client.find(project()).isUndefined()) {
        throw Error("OVH has no project " + m_client.projectId() + " for these keys.", {},
                    "Copy the project's id from OVH's console, and give it with `hpcdeck account add NAME "
                    "--set OVH_PROJECT_ID=ID`.",
                    Error::Kind::Refused);
    }
}

void OvhApi::requireVrack()
{
    if (m_client.find(project() + "/vrack").isUndefined()) {
        throw Error("The project has no vRack.", "A cluster's private network needs one.",
                    "Add the project to a vRack in OVH's console, which costs nothing.",
                    Error::Kind::Refused);
    }
}

// A key that may create and not delete would leave a cluster that nobody can stop paying for.
void OvhApi::requireRights()
{
    if (!m_client.hasApplicationKey()) {
        return;
    }
    const QJsonArray rules = m_client.get("/auth/currentCredential")["rules"].toArray();
    QStringList lacking;
    for (const QString method : {"GET", "POST", "DELETE"}) {
        if (!isGranted(rules, method, project() + "/instance/any")) {
            lacking << method;
        }
    }
    if (!lacking.isEmpty()) {
        throw Error("The account's keys lack a right.",
                    "They may not " + lacking.join(" or ") + " below " + project() + '.',
                    "Make keys with GET, POST, PUT and DELETE on /cloud/project/* and "
                    "/publicCloud/project/*, and GET on /me.",
                    Error::Kind::Refused);
    }
}

QList<Finding> OvhApi::check()
{
    QList<Finding> findings;
    const auto attempt = [&](const QString& subject, const QString& fine, const std::function<void()>& test) {
        try {
            test();
            findings << Finding{
                .severity = Severity::Ok, .subject = subject, .message = fine, .kind = subject};
            return true;
        } catch (const Error& error) {
            m_progress.throwIfCancelled();
            findings << Finding{Severity::Critical, subject,     error.summary(),
                                error.advice(),     error.why(), subject};
            return false;
        }
    };
    // Each of these needs the one before.
    if (!attempt("keys", "accepted", [this] { m_client.get("/auth/details"); }) ||
        !attempt("project", m_client.projectId(), [this] { requireProject(); })) {
        return findings;
    }
    attempt("rights", "enough to create and destroy a cluster", [this] {
        requireRights();
        m_client.list(floatingIps());
    });
    attempt("vrack", "attached", [this] { requireVrack(); });

    if (const qint64 offset = m_client.clockOffset(); std::abs(offset) > 60) {
        const QString message =
            "This machine's clock is " + duration(std::abs(offset)) + (offset > 0 ? " behind" : " ahead");
        findings << Finding{
            .severity = Severity::Info,
            .subject = "clock",
            .message = message,
            .advice = "Requests allow for it, but the journal's times are off. Set up time synchronisation.",
            .kind = "clock"};
    }
    return findings;
}

void OvhApi::requireRoomFor(const QJsonObject& inputs, const QString& deploymentId)
{
    const QString region = inputs["region"].toString();
    requireProject();
    requireRights();
    requireVrack();

    Demand demand;
    const auto add = [&](const QJsonObject& flavor, qint64 count) {
        demand.instances += count;
        demand.cores += count * flavor["vcpus"].toInt();
        demand.memoryMb += count * memoryMbOf(flavor);
    };
    const auto isOurs = [&](const QJsonValue& name) { return name.toString().contains(deploymentId); };
    QList<QJsonObject> running;
    for (const QJsonValue instance : m_client.list(project() + "/instance")) {
        if (isOurs(instance["name"]) && instance["region"] == region) {
            running << instance.toObject();
        }
    }
    // What runs already is not judged again, so a flavor that is retired stops no change.
    const auto isOffered = [&](const QString& input) {
        const QList<QJsonObject> offered = rawFlavors(region);
        return std::any_of(offered.begin(), offered.end(),
                           [&](const QJsonObject& flavor) { return flavor["name"] == inputs[input]; });
    };
    if (!running.isEmpty() && !(isOffered("head_flavor") && isOffered("compute_flavor"))) {
        return;
    }

    add(rawFlavor(inputs, "head_flavor"), 1);
    add(rawFlavor(inputs, "compute_flavor"), inputs["compute_node_count"].toVariant().toInt());
    for (const QJsonObject& flavor : rawFlavors(region)) {
        const auto isOfIt = [&](const QJsonObject& instance) { return instance["flavorId"] == flavor["id"]; };
        add(flavor, -std::count_if(running.begin(), running.end(), isOfIt));
    }
    for (const QJsonValue gateway : m_client.list(project() + "/region/" + region + "/gateway")) {
        demand.gateways -= isOurs(gateway["name"]) ? 1 : 0;
    }
    for (const QJsonValue address : m_client.list(floatingIps())) {
        demand.floatingIps -= isOurs(address["targetSpec"]["description"]) ? 1 : 0;
    }

    const QJsonValue quota = m_client.get(project() + "/region/" + region + "/quota");
    const QJsonValue compute = quota["instance"];
    const QJsonValue network = quota["network"];
    // OVH's own clients differ on how this one is spelt.
    const QJsonValue mostMemory = compute["maxRam"].isUndefined() ? compute["maxRAM"] : compute["maxRam"];
    requireQuota("instances", demand.instances, compute["maxInstances"], compute["usedInstances"], region,
                 "compute_node_count");
    requireQuota("vCPUs", demand.cores, compute["maxCores"], compute["usedCores"], region,
                 "compute_node_count");
    requireQuota("MB of memory", demand.memoryMb, mostMemory, compute["usedRAM"], region,
                 "compute_node_count");
    requireQuota("gateways", demand.gateways, network["maxGateways"], network["usedGateways"], region,
                 "region");
    requireQuota("floating IPs", demand.floatingIps, network["maxFloatingIPs"], network["usedFloatingIPs"],
                 region, "region");
}

} // namespace hpcdeck::providers
