#include "services/deploy/layout.h"

#include "services/catalog/catalog.h"
#include "services/catalog/entry.h"
#include "services/catalog/root.h"
#include "services/catalog/secrecy.h"
#include "services/cluster/kind.h"
#include "services/cluster/manifest.h"
#include "services/core/files.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/script.h"
#include "services/tofu/tofu.h"

#include <QDir>

namespace hpcdeck::deploy {
namespace {

// For an operator who has no script of their own.
QString plainScript(const catalog::Module& module)
{
    // An override can replace a required argument, but cannot stand in for one.
    QJsonObject required;
    for (const catalog::Input& input : module.inputs) {
        if (input.required) {
            required[input.name] = QJsonValue::Null;
        }
    }
    return "# The inputs are in hpcdeck.auto.tfvars.json, and are laid over this call.\n" +
           scriptFor(module, required);
}

QStringList callsOf(const QString& source, const QString& folder)
{
    const QJsonObject calls = tofu::describeModule(folder)["module_calls"].toObject();
    QStringList labels = calls.keys();
    labels.removeIf([&](const QString& label) { return calls[label]["source"] != source; });
    return labels;
}

class ScriptLayout : public Layout {
public:
    QJsonObject completeValues(const catalog::Module& module, const Order& order,
                               QJsonObject values) const override
    {
        const auto fill = [&](const char* name, const QString& value) {
            if (!values.contains(name) && !value.isEmpty()) {
                values[name] = value;
            }
        };
        fill("deployment_id", order.id);
        fill("cloud_account", order.account);
        fill("requester_unique_id", order.requester);
        // On the operator's own machine these only make the Vault path.
        if (local::isLocal(module.provider)) {
            fill("cloud_account", "default");
            fill("requester_unique_id", order.name + '-' + order.id.left(8));
        }
        for (const char* name : {"cloud_account", "requester_unique_id"}) {
            if (!values.contains(name)) {
                values[name] = "";
            }
        }
        return values;
    }

    void describe(const catalog::Module& /*module*/, const Order& /*order*/, const QJsonObject& values,
                  Cluster& cluster) const override
    {
        cluster.deployment.account = values["cloud_account"].toString();
    }

    void requireSound(const Order& /*order*/, const QJsonObject& values) const override
    {
        if (values["requester_unique_id"].toString().isEmpty()) {
            throw Error::input(
                "A cloud cluster needs a requester id.",
                "It identifies who the cluster is for, and is part of the Vault path of its credentials.",
                "Fill it in, or give it with `hpcdeck create --requester`.", "requester_unique_id");
        }
    }

    QString layOut(const DeploymentFolder& folder, const catalog::Module& module, const Order& order,
                   const QJsonObject& values) const override
    {
        const store::Deployment& deployment = folder.deployment();
        const QString source = "./" + deployment.moduleFolder;
        const Placeholders placeholders{{sourcePlaceholder(module), source},
                                        {"UUID", deployment.id},
                                        {"CLOUD_ACCOUNT", deployment.account},
                                        {"REQUESTER_UNIQUE_ID", values["requester_unique_id"].toString()}};
        if (order.script.isEmpty()) {
            const QString script = fillPlaceholders(plainScript(module), "main.tf", placeholders);
            writeFile(folder.file("main.tf"), script.toUtf8());
            folder.copyModule(module);
            return module.name;
        }

        installScript(order.script, deployment.folder, placeholders);
        folder.copyModule(module);
        const QStringList labels = callsOf(source, deployment.folder);
        if (labels.size() != 1) {
            throw Error::input(order.script + " must call the module exactly once.",
                               QString("It does so %1 times.").arg(labels.size()),
                               "Give one module block the source \"{" + sourcePlaceholder(module) + "}\".",
                               "script");
        }
        return labels.first();
    }

    // The cluster's module is the one with the contract's inputs, whatever its call is labelled.
    void recognise(const DeploymentFolder& folder, Cluster& cluster) const override
    {
        store::Deployment& deployment = cluster.deployment;
        const QDir root(deployment.folder);
        const QJsonObject installed = folder.readObject(".terraform/modules/modules.json");
        int found = 0;
        for (const QJsonValue module : installed["Modules"].toArray()) {
            const QString label = module["Key"].toString();
            const QString path = root.filePath(module["Dir"].toString());
            if (label.isEmpty() || label.contains('.') || !QFileInfo::exists(path)) {
                continue;
            }
            const QJsonObject variables = tofu::describeModule(path)["variables"].toObject();
            if (variables.contains("deployment_id") && variables.contains("credentials_version")) {
                deployment.moduleCall = label;
                deployment.moduleFolder = root.relativeFilePath(path);
                ++found;
            }
        }
        if (found != 1) {
            throw Error::input(deployment.folder + " must call exactly one hpc module.",
                               QString("It calls %1.").arg(found),
                               "Give the folder of the root script. Any other cluster can be attached.");
        }
        // Until a plan shows the Vault path, which names it.
        cluster.provider = QDir(deployment.moduleFolder).dirName();
    }

    int format() const override { return 1; }

    catalog::Module module(const DeploymentFolder& folder) const override
    {
        return catalog::readHpc(folder.deployment().folder, folder.deployment().moduleFolder);
    }

    QJsonObject arguments(const DeploymentFolder& folder, bool* complete) const override
    {
        const store::Deployment& deployment = folder.deployment();
        for (const catalog::hcl::Block& call :
             catalog::hcl::parseFolder(deployment.folder).blocksOf("module")) {
            if (call.labels.value(0) == deployment.moduleCall) {
                return plainArguments(call, complete);
            }
        }
        *complete = false;
        return {};
    }

    void writeInputs(const DeploymentFolder& folder, const QJsonObject& inputs) const override
    {
        if (inputs.isEmpty()) {
            QFile::remove(folder.file(overrideFile));
            folder.removeVariables();
            return;
        }
        folder.writeVariables(inputs);
        // Only the way to a secret depends on an input's type.
        catalog::Module own;
        if (!catalog::referencesIn(inputs).isEmpty()) {
            own = folder.module();
        }
        // Strings in the override are templates, so it only refers to the values.
        QJsonObject references;
        for (const QString& name : inputs.keys()) {
            const catalog::Input* input = own.input(name);
            const catalog::Type type = input != nullptr ? input->type : catalog::Type();
            references[name] = "${" + catalog::argumentFor(name, type, inputs[name]) + '}';
        }
        folder.writeObject(overrideFile,
                           {{"module", QJsonObject{{folder.deployment().moduleCall, references}}}});
    }

    bool usesVault(const DeploymentFolder& /*folder*/) const override { return true; }

    bool isInitialised(const DeploymentFolder& folder) const override
    {
        return QFile::exists(folder.file(".terraform/providers")) &&
               QFile::exists(folder.file(".terraform.lock.hcl"));
    }

    void learnPlan(const QJsonObject& plan, Cluster& cluster) const override
    {
        store::Deployment& deployment = cluster.deployment;
        deployment.marker = markerIn(plan, deployment.moduleCall);
        learnEntries(plan, cluster);
        if (deployment.adopted && !cluster.credentialsRef.isEmpty()) {
            cluster.provider = cluster.providerInReference();
        }
        cluster::Manifest::learn(plannedResources(plan, deployment.moduleCall), deployment);
    }

    bool hidesAllOutputs() const override { return false; }
};

} // namespace

const Layout& scriptLayout()
{
    static const ScriptLayout layout;
    return layout;
}

} // namespace hpcdeck::deploy
