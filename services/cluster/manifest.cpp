#include "services/cluster/manifest.h"

#include "services/core/error.h"
#include "services/core/record.h"

#include <QRegularExpression>

namespace hpcdeck::cluster {
namespace {

constexpr int newestManifest = 1;

void learnManifest(QJsonObject manifest, store::Deployment& deployment)
{
    if (manifest["version"].toInt() > newestManifest) {
        throw Error("The cluster's module is newer than this hpcdeck.", {},
                    "Install the release that made or upgraded it.");
    }
    deployment.resourceId = manifest.take("deployment_id").toString();
    deployment.spec = {};
    fromJson(manifest.take("spec"), deployment.spec);
    deployment.manifest = manifest;
}

} // namespace

Manifest::Manifest(const store::Deployment& deployment)
    : m_deployment(deployment), m_call("module." + deployment.moduleCall + '.'),
      m_configure(given("configure"))
{
    if (m_configure.isEmpty()) {
        m_configure =
            deployment.resources.filter(".terraform_data.head_credentials").value(0).section('.', 0, -3);
    }
}

void Manifest::learn(const QList<QJsonValue>& planned, store::Deployment& deployment)
{
    deployment.manifest = {};
    for (const QJsonValue& resource : planned) {
        const QString address = resource["address"].toString();
        const QJsonValue values = resource["change"]["after"];
        const QJsonValue input = values["input"];
        if (address.endsWith(".terraform_data.manifest") && input["version"].isDouble()) {
            learnManifest(input.toObject(), deployment);
        } else if (address.endsWith(".terraform_data.roster")) {
            deployment.resourceId = input["deployment_id"].toString();
            deployment.spec = store::specWithOneGroup(input["head"].toString(),
                                                      input["compute_nodes"].toVariant().toStringList());
        } else if (address.endsWith(".terraform_data.access")) {
            deployment.users = input["users"].toObject();
            deployment.keyVersions = input["key_versions"].toObject();
        } else if (address.endsWith(".terraform_data.network") &&
                   values["triggers_replace"]["dir"].isString()) {
            deployment.nodesFolder = values["triggers_replace"]["dir"].toString();
        } else if (resource["type"] == "random_password") {
            deployment.marker = values["keepers"]["credentials_version"].toString(deployment.marker);
        }
    }
}

bool Manifest::isEntryOfPerson(const QJsonValue& resource)
{
    return resource["name"] == "person" && resource["index"].isString();
}

QString Manifest::given(const char* what) const
{
    const QString relative = m_deployment.manifest["addresses"][what].toString();
    return relative.isEmpty() ? QString() : m_call + relative;
}

bool Manifest::keepsPartitions() const
{
    return m_deployment.manifest["abilities"].toArray().contains("lasting_partitions");
}

bool Manifest::isHead(const QString& address) const
{
    static const QRegularExpression guess(R"(\.(terraform_data|\w+_instance\w*)\.head(_node)?(\[\d+\])?\z)");
    return given("head").isEmpty() ? address.contains(guess) : address == given("head");
}

bool Manifest::setsUpHead(const QString& address) const
{
    return isHead(address) || address.endsWith(".head_setup");
}

QString Manifest::nodeOf(const QString& address) const
{
    static const QRegularExpression guess(R"re(\.(terraform_data|\w+_instance\w*)\.compute\[".+"\]\z)re");
    const bool isNode =
        given("nodes").isEmpty() ? address.contains(guess) : address.startsWith(given("nodes") + '[');
    return isNode ? address.section('"', -2, -2) : QString();
}

QString Manifest::volume() const
{
    return m_deployment.spec.hasVolume() ? given("volume") : QString();
}

QString Manifest::localPart(const QString& part) const
{
    const QHash<QString, QString> names{
        {"network", "network"}, {"forward", "ssh_forward"}, {m_deployment.spec.head.name, "head"}};
    return m_call + "terraform_data." + names.value(part, "compute[\"" + part + "\"]");
}

QStringList Manifest::headsCredential() const
{
    QStringList addresses;
    for (const QJsonValue relative : m_deployment.manifest["addresses"]["switch"].toArray()) {
        addresses << m_call + relative.toString();
    }
    return addresses;
}

QStringList Manifest::accessTargets() const
{
    return m_deployment.entryAddresses + headsCredential() +
           QStringList{accessStep(), m_configure + ".vault_kv_secret_v2.person"};
}

bool Manifest::isOfAccess(const QString& address) const
{
    static const QRegularExpression ofAccess(
        R"(\A\.(\w+\.(renewed_\w+|person|consumer)|vault_kv_secret_v2\.admin)"
        R"(|terraform_data\.(access|head_credentials|renewal_time|set_password))(\[.*\])?\z)");
    return headsCredential().contains(address.section('[', 0, 0)) ||
           (address.startsWith(m_configure) && address.mid(m_configure.size()).contains(ofAccess));
}

QString Manifest::adminKey(int version) const
{
    return m_configure + ".tls_private_key." +
           (version > 1 ? QString("renewed_admin[\"%1\"]").arg(version) : "admin");
}

QString Manifest::headKey(int version) const
{
    return m_configure + ".tls_private_key." +
           (version > 1 ? QString("renewed_host[\"head %1\"]").arg(version) : "host[\"head\"]");
}

bool Manifest::isPassword(const QString& address) const
{
    static const QRegularExpression password(R"(\.random_password\.[\w-]+\z)");
    return address.startsWith(m_call) && address.contains(password);
}

bool Manifest::isOfPassword(const QString& address) const
{
    static const QRegularExpression sshStep(
        R"(\.(terraform_data|null_resource)\.[\w-]*(password|credential)[\w-]*\z)");
    return isPassword(address) ||
           (address.startsWith(m_call) &&
            (address.contains(sshStep) || m_deployment.entryAddresses.contains(address)));
}

} // namespace hpcdeck::cluster
