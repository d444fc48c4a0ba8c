#include "services/cloud/ovh/adapter.h"

#include "services/cloud/checklist.h"
#include "services/core/text.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

bool isGranted(const QJsonArray& rules, const QString& method, const QString& path)
{
    return std::any_of(rules.begin(), rules.end(), [&](const QJsonValue& rule) {
        const QString pattern = QRegularExpression::escape(rule["path"].toString()).replace("\\*", ".*");
        return rule["method"] == method &&
               path.contains(QRegularExpression(QRegularExpression::anchoredPattern(pattern)));
    });
}

} // namespace

OvhAdapter::OvhAdapter(vault::SecretValues account, Progress& progress)
    : m_progress(progress), m_client(std::move(account), progress)
{
}

QString OvhAdapter::project() const
{
    return "/cloud/project/" + QUrl::toPercentEncoding(m_client.projectId());
}

QString OvhAdapter::projectV2() const
{
    return "/v2/publicCloud/project/" + QUrl::toPercentEncoding(m_client.projectId());
}

void OvhAdapter::requireProject()
{
    if (m_client.find(project()).isUndefined()) {
        throw Error("OVH has no project " + m_client.projectId() + " for these keys.", {},
                    "Copy the project's id from OVH's console, and give it with `hpcdeck account add NAME "
                    "--set OVH_PROJECT_ID=ID`.",
                    Error::Kind::Refused);
    }
}

void OvhAdapter::requireVrack()
{
    if (m_client.find(project() + "/vrack").isUndefined()) {
        throw Error("The project has no vRack.", "A cluster's private network needs one.",
                    "Add the project to a vRack in OVH's console, which costs nothing.",
                    Error::Kind::Refused);
    }
}

// A key that may create and not delete would leave a cluster that nobody can stop paying for.
void OvhAdapter::requireRights()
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

// What an OAuth client may do, OVH tells only by refusing. The module makes the credential before any
// machine.
void OvhAdapter::requireCanMakeCredential()
{
    if (!m_client.hasApplicationKey()) {
        return;
    }
    const QJsonArray rules = m_client.get("/auth/currentCredential")["rules"].toArray();
    QStringList lacking;
    for (const QString folder : {"/me/api/oauth2/client", "/iam/policy"}) {
        for (const QString method : {"GET", "POST", "DELETE"}) {
            if (!isGranted(rules, method, method == "POST" ? folder : folder + "/any")) {
                lacking << method + ' ' + folder;
            }
        }
    }
    if (!lacking.isEmpty()) {
        throw Error::input(
            "The account may not make the credential that the head needs to power elastic nodes on and off.",
            "Its keys lack " + lacking.join(", ") + '.',
            "Make keys that also have GET, POST and DELETE on /me/api/oauth2/client* and "
            "/iam/policy*, or keep all nodes always on.",
            "account");
    }
}

QList<Finding> OvhAdapter::check()
{
    Checklist list(m_progress);
    const auto keys = [this] {
        m_client.get("/auth/details");
        return "accepted";
    };
    const auto itsProject = [this] {
        requireProject();
        return m_client.projectId();
    };
    // Each of these needs the one before.
    if (!list.check("keys", keys) || !list.check("project", itsProject)) {
        return list.findings;
    }
    list.check("rights", [this] {
        requireRights();
        m_client.list(floatingIps());
        return "enough to create and destroy a cluster";
    });
    list.check("vrack", [this] {
        requireVrack();
        return "attached";
    });
    const auto credential = [this] {
        requireCanMakeCredential();
        return "the head's credential can be made";
    };
    // A cluster whose nodes are always on does without.
    if (m_client.hasApplicationKey()) {
        list.check("elastic nodes", credential, Severity::Info);
    }

    if (const qint64 offset = m_client.clockOffset(); std::abs(offset) > 60) {
        const QString message =
            "This machine's clock is " + duration(std::abs(offset)) + (offset > 0 ? " behind" : " ahead");
        list.findings << Finding{.severity = Severity::Info,
                                 .subject = "clock",
                                 .message = message,
                                 .advice = "hpcdeck corrects for this in its requests, but the times in the "
                                           "journal are wrong. Set up time synchronisation.",
                                 .kind = "clock"};
    }
    return list.findings;
}

void OvhAdapter::requireUsable()
{
    requireProject();
    requireRights();
    requireVrack();
}

QList<Limit> OvhAdapter::limits(const QString& region, const QStringList& /*wanted*/)
{
    const QJsonValue quota = m_client.get(project() + "/region/" + region + "/quota");
    const auto limit = [&](const char* measure, const char* part, const char* most, const char* used) {
        return Limit{measure, quota[part][most].toInteger(-1), quota[part][used].toInteger()};
    };
    // OVH's own clients differ on how this one is spelt.
    const char* mostMemory = quota["instance"]["maxRam"].isUndefined() ? "maxRAM" : "maxRam";
    return {limit(Limit::instances, "instance", "maxInstances", "usedInstances"),
            limit(Limit::vcpus, "instance", "maxCores", "usedCores"),
            limit(Limit::memory, "instance", mostMemory, "usedRAM"),
            limit(Limit::volumeSize, "volume", "maxGigabytes", "usedGigabytes"),
            limit("volumes", "volume", "maxVolumeCount", "volumeCount"),
            limit("gateways", "network", "maxGateways", "usedGateways"),
            limit("floating IPs", "network", "maxFloatingIPs", "usedFloatingIPs")};
}

QMap<QString, QList<int>> OvhAdapter::takenNumbers()
{
    QList<int> held;
    for (const QJsonValue network : m_client.list(project() + "/network/private")) {
        held << network["vlanId"].toInt();
    }
    return {{"vlan_id", held}};
}

} // namespace hpcdeck::cloud
