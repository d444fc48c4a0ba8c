#include "services/workflows/clouds.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/core/yaml.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

constexpr qint64 largestAccountFile = 256 << 10;

const AccountField* fieldCalled(const Cloud& cloud, const QString& name)
{
    const auto field = std::find_if(cloud.fields.begin(), cloud.fields.end(), [&](const AccountField& known) {
        return (known.otherNames + QStringList(known.variable)).contains(name, Qt::CaseInsensitive);
    });
    return field == cloud.fields.end() ? nullptr : &*field;
}

// The value after the equals sign: quoted, or bare up to a comment. Empty where a quote is not closed.
std::optional<QString> assignedValue(const QString& text)
{
    static const QRegularExpression quotedValue(
        R"re(\A(?|"((?:[^"\\]|\\.)*)"|'([^']*)'|[\x{201c}\x{2018}](.*)[\x{201d}\x{2019}])\s*([#;].*)?\z)re");
    static const QRegularExpression escape(R"(\\(["\\$`]))");
    static const QRegularExpression comment(R"((\A|\s)[#;].*|;\z)");
    if (const QRegularExpressionMatch match = quotedValue.match(text); match.hasMatch()) {
        return text.startsWith('"') ? match.captured(1).replace(escape, "\\1") : match.captured(1);
    }
    return text.startsWith('"') || text.startsWith('\'') ? std::nullopt : std::optional(QString(text).remove(comment).trimmed());
}

// An .env file, an openrc or an ovh.conf.
SecretValues readAssignments(const Cloud& cloud, const QString& text, const QString& path)
{
    static const QRegularExpression assignment(R"(\A(?:export\s+|set\s+|\$env:)?([\w.-]+)\s*[=:]\s*(.*)\z)");
    static const QRegularExpression heading(R"(\A\[\s*(.*?)\s*\])");
    // An openrc asks for the password, and assigns the answer.
    static const QRegularExpression variable(R"re(\A"?\$\{?OS_\w+\}?"?\z)re");

    // ovh.conf keeps one section per endpoint, and names the one to use under [default].
    std::map<QString, SecretValues> sections;
    QString section = "default";
    int number = 0;
    for (const QString& written : text.split('\n')) {
        ++number;
        const QString line = written.trimmed();
        section = cloud.name == "ovh" && line.contains(heading) ? heading.match(line).captured(1).toLower() : section;
        const QRegularExpressionMatch match = assignment.match(line);
        const AccountField* field = fieldCalled(cloud, match.captured(1));
        if (field == nullptr || match.captured(2).contains(variable)) {
            continue;
        }
        std::optional<QString> value = assignedValue(match.captured(2));
        if (!value) {
            throw Error::input(QString("%1:%2 cannot be read.").arg(path).arg(number),
                               "The quotes around " + field->variable + " do not match.", "Correct that line.");
        }
        sections[section][field->variable] = Secret(std::move(*value));
    }

    SecretValues values = std::move(sections["default"]);
    sections.erase("default");
    if (!values.contains("OVH_ENDPOINT") && sections.size() == 1) {
        values["OVH_ENDPOINT"] = Secret(QString(sections.begin()->first));
    }
    if (values.contains("OVH_ENDPOINT")) {
        values.merge(sections[QString::fromUtf8(values["OVH_ENDPOINT"].reveal()).toLower()]);
    } else if (!sections.empty()) {
        throw Error::input(path + " holds no ovh account.", "It has several endpoints, and none under [default].",
                           "Give an .env file, or an ovh.conf that names its endpoint.");
    }
    return values;
}

void takeFields(const Cloud& cloud, const QJsonValue& object, SecretValues& values)
{
    for (const QString& key : object.toObject().keys()) {
        if (const AccountField* field = fieldCalled(cloud, key); field != nullptr && object[key].isString()) {
            values[field->variable] = Secret(object[key].toString());
        }
    }
}

SecretValues readCloudsYaml(const Cloud& cloud, const QJsonObject& all, const QString& path, const QString& name)
{
    if (all.size() != 1 && !all.contains(name)) {
        throw Error::input(path + " holds several clouds, and none is called " + name + '.', {},
                           "Name the account after one of: " + all.keys().join(", ") + '.');
    }
    const QJsonValue chosen = all[all.contains(name) ? name : all.keys().first()];
    SecretValues values;
    takeFields(cloud, chosen, values);
    takeFields(cloud, chosen["auth"], values);
    return values;
}

SecretValues readKubeconfig(const Cloud& cloud, const QJsonValue& config, const QString& path, const QString& name)
{
    const auto named = [&](const QString& kind, const QJsonValue& wanted) {
        const QJsonArray all = config[kind + 's'].toArray();
        const auto found = std::find_if(all.begin(), all.end(), [&](const QJsonValue& item) { return item["name"] == wanted; });
        return found == all.end() ? QJsonObject() : found->toObject().value(kind).toObject();
    };
    const QJsonValue contextName = named("context", name).isEmpty() ? config["current-context"] : name;
    const QJsonObject context = named("context", contextName);
    const QJsonObject cluster = named("cluster", context["cluster"]);
    const QJsonObject user = named("user", context["user"]);
    if (cluster.isEmpty()) {
        throw Error::input(path + " has no current context.", {},
                           "Choose one with `kubectl config use-context`, or name the account after one.");
    }
    SecretValues values;
    // A login program cannot be named in the environment, so the providers read the file itself.
    if (user.contains("exec") || user.contains("auth-provider")) {
        values["KUBE_CONFIG_PATH"] = Secret(QFileInfo(path).absoluteFilePath());
        values["KUBE_CTX"] = Secret(contextName.toString());
        return values;
    }
    for (const QJsonObject& object : {cluster, user}) {
        takeFields(cloud, object, values);
        for (const auto& [key, variable] : {std::pair{QString("certificate-authority"), "KUBE_CLUSTER_CA_CERT_DATA"},
                                            {"client-certificate", "KUBE_CLIENT_CERT_DATA"},
                                            {"client-key", "KUBE_CLIENT_KEY_DATA"}}) {
            if (object.contains(key + "-data")) {
                values[variable] = Secret(QByteArray::fromBase64(object[key + "-data"].toString().toUtf8()));
            } else if (object.contains(key)) {
                values[variable] = Secret(readFile(QFileInfo(path).dir().filePath(object[key].toString()), largestAccountFile));
            }
        }
    }
    return values;
}

} // namespace

const QList<Cloud>& knownClouds()
{
    static const QList<Cloud> clouds{
        {"ovh",
         "OVHcloud",
         "An .env file or an ovh.conf",
         {{"OVH_ENDPOINT", "API endpoint", false, {"endpoint"}},
          {"OVH_PROJECT_ID", "Project id", false, {"OVH_CLOUD_PROJECT_SERVICE", "project_id", "service_name"}},
          {"OVH_APPLICATION_KEY", "Application key", true, {"application_key"}},
          {"OVH_APPLICATION_SECRET", "Application secret", true, {"application_secret"}},
          {"OVH_CONSUMER_KEY", "Consumer key", true, {"consumer_key"}},
          {"OVH_CLIENT_ID", "Or OAuth client id", true, {"client_id"}},
          {"OVH_CLIENT_SECRET", "OAuth client secret", true, {"client_secret"}}},
         {"OVH_ENDPOINT", "OVH_PROJECT_ID"},
         {{"OVH_APPLICATION_KEY", "OVH_APPLICATION_SECRET", "OVH_CONSUMER_KEY"}, {"OVH_CLIENT_ID", "OVH_CLIENT_SECRET"}}},
        {"openstack",
         "OpenStack",
         "A clouds.yaml or an openrc",
         {{"OS_AUTH_URL", "Identity URL", false, {"auth_url"}},
          {"OS_REGION_NAME", "Region", false, {"region_name"}},
          {"OS_PROJECT_ID", "Project id", false, {"project_id", "OS_TENANT_ID", "tenant_id"}},
          {"OS_PROJECT_NAME", "Project name", false, {"project_name", "OS_TENANT_NAME", "tenant_name"}},
          {"OS_PROJECT_DOMAIN_NAME", "Project's domain", false, {"project_domain_name"}},
          {"OS_PROJECT_DOMAIN_ID", "Project's domain id", false, {"project_domain_id"}},
          {"OS_USER_DOMAIN_NAME", "User's domain", false, {"user_domain_name"}},
          {"OS_USER_DOMAIN_ID", "User's domain id", false, {"user_domain_id"}},
          {"OS_CACERT", "CA certificate's file", false, {"cacert"}},
          {"OS_USERNAME", "User", false, {"username"}},
          {"OS_PASSWORD", "Password", true, {"password"}},
          {"OS_APPLICATION_CREDENTIAL_ID", "Or credential id", false, {"application_credential_id"}},
          {"OS_APPLICATION_CREDENTIAL_SECRET", "Credential's secret", true, {"application_credential_secret"}}},
         {"OS_AUTH_URL"},
         {{"OS_USERNAME", "OS_PASSWORD"}, {"OS_APPLICATION_CREDENTIAL_ID", "OS_APPLICATION_CREDENTIAL_SECRET"}}},
        {"google",
         "Google Cloud",
         "A service account's key, or application_default_credentials.json",
         {{"GOOGLE_PROJECT", "Project id", false, {"project_id", "quota_project_id"}}, {"GOOGLE_CREDENTIALS", "Key, as JSON", true}},
         {},
         {{"GOOGLE_CREDENTIALS"}}},
        {"azure",
         "Azure",
         "An .env file, or the JSON of `az ad sp create-for-rbac`",
         {{"ARM_SUBSCRIPTION_ID", "Subscription id", false, {"subscriptionId", "AZURE_SUBSCRIPTION_ID"}},
          {"ARM_TENANT_ID", "Tenant id", false, {"tenant", "tenantId", "AZURE_TENANT_ID"}},
          {"ARM_CLIENT_ID", "Client id", false, {"appId", "clientId", "AZURE_CLIENT_ID"}},
          {"ARM_CLIENT_SECRET", "Client secret", true, {"password", "clientSecret", "AZURE_CLIENT_SECRET"}}},
         {"ARM_SUBSCRIPTION_ID", "ARM_TENANT_ID"},
         {{"ARM_CLIENT_ID", "ARM_CLIENT_SECRET"}}},
        {"kubernetes",
         "Kubernetes",
         "A kubeconfig",
         {{"KUBE_HOST", "API server", false, {"server"}},
          {"KUBE_CLUSTER_CA_CERT_DATA", "Its CA certificate", true},
          {"KUBE_TOKEN", "Token", true, {"token"}},
          {"KUBE_CLIENT_CERT_DATA", "Or client certificate", true},
          {"KUBE_CLIENT_KEY_DATA", "Client key", true},
          {"KUBE_CONFIG_PATH", "Or kubeconfig's path", false},
          {"KUBE_CTX", "Context", false}},
         {},
         {{"KUBE_HOST", "KUBE_TOKEN"}, {"KUBE_HOST", "KUBE_CLIENT_CERT_DATA", "KUBE_CLIENT_KEY_DATA"}, {"KUBE_CONFIG_PATH"}}},
        {"cloudflare",
         "Cloudflare",
         "An .env file",
         {{"CLOUDFLARE_API_TOKEN", "API token", true, {"CF_API_TOKEN"}}},
         {},
         {{"CLOUDFLARE_API_TOKEN"}}}};
    return clouds;
}

const Cloud& cloudCalled(const QString& name)
{
    QStringList names;
    for (const Cloud& cloud : knownClouds()) {
        if (cloud.name == name) {
            return cloud;
        }
        names << cloud.name;
    }
    throw Error::input("The provider \"" + name + "\" has no accounts.", {},
                       didYouMean(name, names) + "Accounts exist for: " + names.join(", ") + '.', "provider");
}

SecretValues readAccountFile(const QString& cloudName, const QString& path, const QString& name)
{
    const Cloud& cloud = cloudCalled(cloudName);
    const QString text = readText(path, largestAccountFile);
    const auto hasKey = [&](const QString& key) {
        return text.contains(QRegularExpression("(^|[{,])\\s*\"?" + key + "\"?\\s*:", QRegularExpression::MultilineOption));
    };
    SecretValues values;
    if (cloud.name == "openstack" && hasKey("clouds")) {
        values = readCloudsYaml(cloud, parseYaml(text, path)["clouds"].toObject(), path, name);
    } else if (cloud.name == "kubernetes" && hasKey("contexts")) {
        values = readKubeconfig(cloud, parseYaml(text, path), path, name);
    } else if (text.trimmed().startsWith('{')) {
        const QJsonObject json = parseJsonObject(text, path);
        takeFields(cloud, json, values);
        if (cloud.name == "google" && json.contains("type")) {
            values["GOOGLE_CREDENTIALS"] = Secret(compactJson(json));
        }
    } else {
        values = readAssignments(cloud, text, path);
    }
    if (values.empty()) {
        throw Error::input(path + " holds no " + cloud.name + " account.",
                           "Nothing in it sets " + cloud.fields.first().variable + " or its like.",
                           "Give " + cloud.files.left(1).toLower() + cloud.files.sliced(1) + '.');
    }
    return values;
}

} // namespace hpcdeck
