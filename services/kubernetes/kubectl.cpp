#include "services/kubernetes/kubectl.h"

#include "services/core/paths.h"
#include "services/core/text.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QScopeGuard>

namespace hpcdeck::kubernetes {
namespace {

// kubectl has one exit code for every failure. Its last line says most.
Error failureOf(const Output& output)
{
    const QString said = output.complaint().section('\n', -1);
    const QString addAgain =
        "Get a new kubeconfig, and give it to `hpcdeck account add NAME --provider kubernetes --from FILE`.";
    if (said.contains("must be logged in")) {
        return {"Kubernetes does not accept the account's login.", said, addAgain, Error::Kind::Denied};
    }
    if (said.contains("(Forbidden)")) {
        return Error("The account may not do that in Kubernetes.", said,
                     "Give its user that right, or take another kubeconfig.", Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    if (said.contains("x509:")) {
        return {"The certificate of Kubernetes is not the one that the account knows.", said, addAgain,
                Error::Kind::Refused};
    }
    if (said.contains(QRegularExpression("Unable to connect|was refused|deadline exceeded"))) {
        return {"Kubernetes does not answer.", said,
                "Check that its cluster runs, and that this machine may reach its API server."};
    }
    return {"kubectl has failed.", said, "Correct what it names, and try again."};
}

} // namespace

Kubectl::Kubectl(Account account, QString inNamespace, const Progress& progress)
    : m_account(std::move(account)), m_namespace(std::move(inNamespace)), m_progress(progress)
{
}

QString Kubectl::text(const char* variable) const
{
    return m_account.contains(variable) ? QString::fromUtf8(m_account.at(variable).reveal()) : QString();
}

QByteArray Kubectl::kubeconfig() const
{
    const auto data = [this](const char* variable) { return QString(text(variable).toUtf8().toBase64()); };
    const auto only = [](const char* kind, const QJsonObject& settings) {
        return QJsonArray{QJsonObject{{"name", "account"}, {kind, settings}}};
    };
    const QJsonObject cluster{{"server", text("KUBE_HOST")},
                              {"certificate-authority-data", data("KUBE_CLUSTER_CA_CERT_DATA")}};
    const QJsonObject user{{"token", text("KUBE_TOKEN")},
                           {"client-certificate-data", data("KUBE_CLIENT_CERT_DATA")},
                           {"client-key-data", data("KUBE_CLIENT_KEY_DATA")}};
    const QJsonObject config{{"apiVersion", "v1"},
                             {"kind", "Config"},
                             {"current-context", "account"},
                             {"clusters", only("cluster", cluster)},
                             {"users", only("user", user)},
                             {"contexts", only("context", {{"cluster", "account"}, {"user", "account"}})}};
    return QJsonDocument(config).toJson();
}

Output Kubectl::attempt(const QStringList& arguments, const QByteArray& input) const
{
    Command command{.program = findProgram("kubectl"), .input = input};
    if (command.program.isEmpty()) {
        throw Error("kubectl is not installed.", "hpcdeck reaches Kubernetes with it.",
                    "Install it, and put it on PATH.", Error::Kind::Refused);
    }
    const auto wipeLogin = qScopeGuard([&] { wipe(command.privateFile); });
    QString file = text("KUBE_CONFIG_PATH");
    if (file.isEmpty()) {
        file = "/dev/fd/3";
        command.privateFile = kubeconfig();
    }
    command.arguments =
        QStringList{"--kubeconfig=" + file, "--context=" + text("KUBE_CTX"), "--namespace=" + m_namespace,
                    "--request-timeout=20s", "--cache-dir=" + paths::cache() + "/kubectl"} +
        arguments;
    // The operator's own defaults for flags could change what it prints, or make it ask.
    command.environment.insert("KUBERC", "off");
    return hpcdeck::run(command, m_progress, std::chrono::minutes(2));
}

QByteArray Kubectl::run(const QStringList& arguments, const QByteArray& input) const
{
    const Output output = attempt(arguments, input);
    if (!output.ok()) {
        failureOf(output).raise();
    }
    return output.out;
}

QJsonArray Kubectl::items(const QStringList& arguments) const
{
    Output output = attempt(QStringList{"get", "--output=json", "--ignore-not-found"} + arguments, {});
    if (!output.ok() && !output.err.contains("doesn't have a resource type")) {
        failureOf(output).raise();
    }
    const QJsonObject answer = QJsonDocument::fromJson(output.out).object();
    wipe(output.out);
    return answer.isEmpty() || answer.contains("items") ? answer["items"].toArray() : QJsonArray{answer};
}

QString Kubectl::server() const
{
    return QString::fromUtf8(
        run({"config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}"}));
}

} // namespace hpcdeck::kubernetes
