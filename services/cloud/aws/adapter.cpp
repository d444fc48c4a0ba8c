#include "services/cloud/aws/adapter.h"

#include "services/cloud/checklist.h"
#include "services/core/files.h"

#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

struct Family {
    QString title;
    QString pattern;  // For its flavors.
    QString onDemand; // The codes of its quotas.
    QString spot;
};

// The first that fits counts.
const QList<Family>& families()
{
    static const QList<Family> all{{"DL", "^dl", "L-6E869C2A", "L-85EED4F7"},
                                   {"F", "^f", "L-74FC7D96", "L-88CF9481"},
                                   {"G and VT", "^(g|vt)", "L-DB2E81BA", "L-3819A6DF"},
                                   {"high-memory", "^u", "L-43DA4232", ""},
                                   {"HPC", "^hpc", "L-F7808C92", ""},
                                   {"Inf", "^inf", "L-1945791B", "L-B5D1601B"},
                                   {"P", "^p", "L-417A185B", "L-7212CCBC"},
                                   {"Trn", "^trn", "L-2C3B7624", "L-6B0D517C"},
                                   {"X", "^x", "L-7295265B", "L-E3A00192"},
                                   {"standard", "", "L-1216C47A", "L-34B43A08"}};
    return all;
}

QString measureOfFamily(const Family& family, bool isSpot)
{
    return "vCPUs of " + family.title + (isSpot ? " spot instances" : " instances");
}

} // namespace

AwsAdapter::AwsAdapter(vault::SecretValues account, QString region, Progress& progress)
    : m_progress(progress), m_client(std::move(account), progress), m_region(std::move(region))
{
}

QString AwsAdapter::caller()
{
    return m_client.query("sts", m_client.homeRegion(), "GetCallerIdentity")["Arn"].toString();
}

QStringList AwsAdapter::lackedRights()
{
    QString principal = caller();
    const QString account = principal.section(':', 4, 4);
    if (principal.endsWith(":root")) {
        return {};
    }
    // A session's name lacks the path of its role.
    if (principal.contains(":assumed-role/")) {
        principal =
            m_client.query("iam", {}, "GetRole", {{"RoleName", principal.section('/', 1, 1)}})["Role"]["Arn"]
                .toString();
    }
    QStringList lacked;
    for (const QJsonValue statement :
         readJsonObject(":/modules/hpc/aws/policy.json").value("Statement").toArray()) {
        const QString resource =
            statement["Resource"].toString().replace("::*:", "::" + account + ':').replace("/*", "/any");
        Arguments arguments{{"PolicySourceArn", principal},
                            {"ResourceArns.member.1", resource},
                            {"ContextEntries.member.1.ContextKeyName", "aws:RequestedRegion"},
                            {"ContextEntries.member.1.ContextKeyType", "string"},
                            {"ContextEntries.member.1.ContextKeyValues.member.1",
                             m_region.isEmpty() ? m_client.homeRegion() : m_region}};
        int number = 0;
        for (const QJsonValue action : statement["Action"].toArray()) {
            arguments["ActionNames.member." + QString::number(++number)] = action.toString();
        }
        for (const QJsonValue result :
             m_client.list("iam", {}, "SimulatePrincipalPolicy", "EvaluationResults", arguments)) {
            // The simulator cannot judge a condition, such as MFA, nor most of an organisation's policies.
            const bool isInDoubt = result["MissingContextValues"].isArray() ||
                                   result["OrganizationsDecisionDetail"]["AllowedByOrganizations"] == "false";
            if (result["EvalDecision"] != "allowed" && !isInDoubt) {
                lacked << result["EvalActionName"].toString();
            }
        }
    }
    return lacked;
}

// Keys that may create and not delete would leave a cluster that nobody can stop paying for.
void AwsAdapter::requireUsable()
{
    QStringList lacked;
    try {
        lacked = lackedRights();
    } catch (const Error& error) {
        if (error.isFinal() && error.topic() != Error::Topic::Permission) {
            throw;
        }
        m_progress.throwIfCancelled();
        m_progress.warn("The account's rights were not checked. " + error.cause());
    }
    // Without these, only the price and the quota are unknown.
    lacked.removeIf(
        [](const QString& right) { return right.contains(QRegularExpression("^(pricing|servicequotas):")); });
    if (!lacked.isEmpty()) {
        m_progress.require(
            {.kind = Question::Kind::Consent,
             .title = "Go on, though the account lacks " + lacked.join(", ") + '?',
             .detail =
                 "Attach the policy from the manual's page on AWS. Continue only if the account has those "
                 "rights for specific resources, which IAM's simulator wrongly reports as missing.",
             .consent = "missing-rights"});
    }
}

QList<Finding> AwsAdapter::check()
{
    Checklist list(m_progress);
    if (!list.check("keys", [this] { return "accepted for " + caller(); })) {
        return list.findings;
    }
    list.check("regions", [this] { return QString::number(regions().size()) + " are enabled"; });
    QStringList lacked;
    const auto simulate = [&] {
        lacked = lackedRights();
        return "enough to create and destroy a cluster";
    };
    if (list.check("rights", simulate, Severity::Info) && !lacked.isEmpty()) {
        list.findings.last() = {Severity::Critical,
                                "rights",
                                "The account lacks " + lacked.join(", "),
                                "Give it the policy in the manual's page on AWS.",
                                {},
                                "rights"};
    }
    return list.findings;
}

QString AwsAdapter::measureOf(const QString& flavor, bool isSpot)
{
    const auto fits = [&](const Family& family) {
        return flavor.contains(QRegularExpression(family.pattern));
    };
    return measureOfFamily(*std::ranges::find_if(families(), fits), isSpot);
}

// Only the instances that run count.
QList<Limit> AwsAdapter::limits(const QString& region, const QStringList& wanted)
{
    QHash<QString, qint64> used{{"Elastic IPs", describe(region, "Addresses", "addressesSet").size()}};
    for (const QJsonValue& raw : rawInstances(region, {})) {
        const QString state = raw["instanceState"]["name"].toString();
        const int vcpus = raw["cpuOptions"]["coreCount"].toString().toInt() *
                          raw["cpuOptions"]["threadsPerCore"].toString().toInt();
        const QString measure = measureOf(raw["instanceType"].toString(), raw["instanceLifecycle"] == "spot");
        used[measure] += state == "running" || state == "pending" ? vcpus : 0;
    }
    Arguments codes{{"Elastic IPs", "L-0263D0A3"}};
    for (const Family& family : families()) {
        codes[measureOfFamily(family, false)] = family.onDemand;
        codes[measureOfFamily(family, true)] = family.spot;
    }
    QList<Limit> all;
    for (const QString& measure : wanted) {
        if (!codes.value(measure).isEmpty()) {
            const QJsonValue quota =
                m_client.call("servicequotas", region, "ServiceQuotasV20190624.GetServiceQuota",
                              {{"ServiceCode", "ec2"}, {"QuotaCode", codes[measure]}}, "NoSuchResource");
            all << Limit{measure, quota["Quota"]["Value"].toInteger(-1), used.value(measure)};
        }
    }
    return all;
}

} // namespace hpcdeck::cloud
