#include "tests/support/ovh_stand_in.h"

#include "services/catalog/catalog.h"
#include "services/core/files.h"
#include "services/core/ports.h"
#include "services/core/text.h"
#include "services/deploy/deployment_folder.h"
#include "services/tofu/tofu.h"
#include "tests/support/suites.h"

#include <QJsonDocument>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QRegularExpression>

namespace hpcdeck {

OvhStandIn::OvhStandIn(const Sandbox& box, const QString& machines) : m_box(box)
{
    const QString port = QString::number(freeLoopbackPort());
    m_address = "http://127.0.0.1:" + port;
    m_server.emplace(Command{"python3", {"-B", SOURCE_FOLDER "/tests/support/ovh_api/server.py", port}},
                     box.path("ovh.log"));
    if (!eventually([&] { return succeeds([&] { steer("calls"); }); })) {
        throw Error("The stand-in for OVH did not start.", readText(box.path("ovh.log")), {});
    }
    steer("machines", QJsonObject{{"kind", machines}, {"folder", box.path("machines")}});
}

OvhStandIn::~OvhStandIn()
{
    try {
        steer("end");
    } catch (const Error& error) {
        qWarning("%s", error.what());
    }
}

QStringList OvhStandIn::variables() const
{
    return {"OVH_ENDPOINT=" + m_address + "/1.0", QString("OVH_CLOUD_PROJECT_SERVICE=") + projectId,
            "OVH_APPLICATION_KEY=stand-in-application-key",
            "OVH_APPLICATION_SECRET=stand-in-application-secret", "OVH_CONSUMER_KEY=stand-in-consumer-key"};
}

void OvhStandIn::addAccount(const QString& name, const QStringList& changed) const
{
    const QString file = m_box.write(name + ".env", (variables() + changed).join('\n').toUtf8());
    must({"account", "add", name, "--from", file});
}

QJsonArray OvhStandIn::steer(const QString& what, const QJsonValue& value) const
{
    QNetworkAccessManager network;
    network.setProxy(QNetworkProxy::NoProxy);
    QNetworkRequest request(QUrl(m_address + "/stand-in/" + what));
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
    QNetworkReply* reply = network.post(request, compactJson(value).toUtf8());
    if (!eventually([&] { return reply->isFinished(); }) || reply->error() != QNetworkReply::NoError) {
        throw Error("The stand-in for OVH did not take " + what + '.', reply->errorString(), {});
    }
    return QJsonDocument::fromJson(reply->readAll()).array();
}

QStringList OvhStandIn::resources() const
{
    QStringList all;
    for (const QJsonValue resource : steer("resources")) {
        all << resource["kind"].toString() + ' ' + resource["name"].toString();
    }
    all.sort();
    return all;
}

QStringList OvhStandIn::bill() const
{
    QStringList kinds;
    for (const QJsonValue resource : steer("resources")) {
        if (resource["billed"].toBool()) {
            kinds << resource["kind"].toString();
        }
    }
    kinds.sort();
    return kinds;
}

bool OvhStandIn::wasCalled(const QString& pattern) const
{
    const QStringList calls = QJsonValue(steer("calls")).toVariant().toStringList();
    return !calls.filter(QRegularExpression(pattern)).isEmpty();
}

QString OvhStandIn::idOf(const QString& kind, const QString& nameEnd) const
{
    for (const QJsonValue resource : steer("resources")) {
        if (resource["kind"] == kind && resource["name"].toString().endsWith(nameEnd)) {
            return resource["id"].toString();
        }
    }
    throw Error("The stand-in has no " + kind + '.', resources().join('\n'), {});
}

QJsonObject userDataOfCloud(const QString& folder)
{
    copyFolder(catalog::builtInFolder() + "/hpc", folder + "/hpc");
    copyFolder(fixture("cloud_without_provider"), folder + "/hpc/ovh_without_provider");
    writeFile(folder + "/main.tf", R"(module "hpc" {
  source = "./hpc/ovh_without_provider"
}
output "user_data" {
  value     = module.hpc.user_data
  sensitive = true
})");
    deploy::DeploymentFolder({.folder = folder}).linkProviders();
    const auto plainTofu = [&](const QStringList& arguments) {
        return must(Command{tofu::tofuProgram(), arguments, folder, tofu::tofuEnvironment()});
    };
    plainTofu({"init"});
    QStringList apply{"apply", "-auto-approve"};
    for (const QString name :
         {"tls_private_key.admin", "tls_private_key.host", "random_bytes.munge",
          "tls_private_key.renewed_admin", "tls_private_key.renewed_host", "random_bytes.renewed_munge",
          "terraform_data.origin", "tls_self_signed_cert.pull"}) {
        apply << "-target=module.hpc.module.configure." + name;
    }
    plainTofu(apply);
    return parseJsonObject(plainTofu({"output", "-json", "user_data"}), "The output");
}

} // namespace hpcdeck
