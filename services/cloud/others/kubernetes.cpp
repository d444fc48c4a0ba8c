#include "services/cloud/others/others.h"

#include "services/cloud/checklist.h"
#include "services/core/files.h"
#include "services/core/yaml.h"
#include "services/kubernetes/kubectl.h"

#include <QDir>
#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

// `kind` is context, cluster or user.
QJsonObject kubeconfigItem(const QJsonValue& config, const QString& kind, const QJsonValue& name)
{
    for (const QJsonValue item : config[kind + 's'].toArray()) {
        if (item["name"] == name) {
            return item[kind].toObject();
        }
    }
    return {};
}

// Each is in the kubeconfig itself, or in a file that it names.
void takeCertificates(const QJsonObject& item, const QDir& folder, vault::SecretValues& values)
{
    static const QList<std::pair<QString, QString>> variables{
        {"certificate-authority", "KUBE_CLUSTER_CA_CERT_DATA"},
        {"client-certificate", "KUBE_CLIENT_CERT_DATA"},
        {"client-key", "KUBE_CLIENT_KEY_DATA"}};
    for (const auto& [key, variable] : variables) {
        if (item.contains(key + "-data")) {
            values[variable] = Secret(QByteArray::fromBase64(item[key + "-data"].toString().toUtf8()));
        } else if (item.contains(key)) {
            values[variable] = Secret(readFile(folder.filePath(item[key].toString()), largestAccountFile));
        }
    }
}

vault::SecretValues readKubeconfig(const AccountFile& file)
{
    const QJsonValue config = parseYaml(file.text, file.path);
    QString contextName = file.accountName;
    if (kubeconfigItem(config, "context", contextName).isEmpty()) {
        contextName = config["current-context"].toString();
    }
    const QJsonObject context = kubeconfigItem(config, "context", contextName);
    const QJsonObject cluster = kubeconfigItem(config, "cluster", context["cluster"]);
    const QJsonObject user = kubeconfigItem(config, "user", context["user"]);
    if (cluster.isEmpty()) {
        throw Error::input(file.path + " has no current context.", {},
                           "Choose one with `kubectl config use-context`, or give the hpcdeck account the "
                           "name of a context.");
    }

    vault::SecretValues values;
    // A login program cannot be named in the environment, so the providers read the file itself.
    if (user.contains("exec") || user.contains("auth-provider")) {
        values["KUBE_CONFIG_PATH"] = Secret(QFileInfo(file.path).absoluteFilePath());
        values["KUBE_CTX"] = Secret(std::move(contextName));
        return values;
    }
    for (const QJsonObject& item : {user, cluster}) {
        values.merge(file.fieldsIn(item));
        takeCertificates(item, QFileInfo(file.path).dir(), values);
    }
    return values;
}

class KubernetesAdapter : public Adapter {
public:
    KubernetesAdapter(vault::SecretValues account, Progress& progress)
        : m_progress(progress), m_kubectl(std::move(account), "default", progress)
    {
    }

    QList<Finding> check() override
    {
        Checklist list(m_progress);
        list.check("login", [this] {
            requireUsable();
            return "accepted by " + m_kubectl.server();
        });
        return list.findings;
    }

    void requireUsable() override { m_kubectl.run({"get", "--raw=/api"}); }

    QString failureOf(const QJsonObject& check) override
    {
        QStringList words{check["object"].toString()};
        if (check.contains("selector")) {
            words << "--selector=" + check["selector"].toString();
        }
        return m_kubectl.items(words).isEmpty() ? "`kubectl get " + words.join(' ') + "` finds nothing." : "";
    }

private:
    Progress& m_progress;
    hpcdeck::kubernetes::Kubectl m_kubectl;
};

class Kubernetes : public Provider {
public:
    QString name() const override { return "kubernetes"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "Kubernetes",
            .files = "A kubeconfig",
            .fields = {{"KUBE_HOST", "API server", false, {"server"}},
                       {"KUBE_CLUSTER_CA_CERT_DATA", "Its CA certificate", true},
                       {"KUBE_TOKEN", "Token", true, {"token"}},
                       {"KUBE_CLIENT_CERT_DATA", "Or client certificate", true},
                       {"KUBE_CLIENT_KEY_DATA", "Client key", true},
                       {"KUBE_CONFIG_PATH", "Or kubeconfig's path", false},
                       {"KUBE_CTX", "Context", false}},
            .logins = {{"KUBE_HOST", "KUBE_TOKEN"},
                       {"KUBE_HOST", "KUBE_CLIENT_CERT_DATA", "KUBE_CLIENT_KEY_DATA"},
                       {"KUBE_CONFIG_PATH"}},
            .projectFields = {"KUBE_CTX", "KUBE_HOST"},
            .variables = "^(KUBE_|KUBECONFIG$)",
        };
        return &account;
    }

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& /*region*/,
                                         Progress& progress) const override
    {
        return std::make_unique<KubernetesAdapter>(std::move(account), progress);
    }

    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        return file.hasKey("contexts") ? readKubeconfig(file) : file.fields();
    }

    // Or the kubectl provider lays the operator's own kubeconfig under the account.
    void completeEnvironment(QProcessEnvironment& environment) const override
    {
        if (environment.contains("KUBE_HOST")) {
            environment.insert("KUBE_LOAD_CONFIG_FILE", "false");
        }
    }
};

} // namespace

const Provider& kubernetes()
{
    static const Kubernetes provider;
    return provider;
}

} // namespace hpcdeck::cloud
