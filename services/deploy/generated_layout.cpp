#include "services/deploy/layout.h"

#include "services/catalog/entry.h"
#include "services/catalog/root.h"
#include "services/catalog/traits.h"
#include "services/cloud/provider.h"
#include "services/core/files.h"
#include "services/deploy/plan_facts.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

constexpr auto rootFile = "hpcdeck_root.tf";
constexpr auto initialisedRootFile = ".terraform/hpcdeck-initialised.tf";

// As a module does that was written to be a root.
bool readsWorkingFolder(const catalog::Module& module)
{
    static const QRegularExpression reads(R"(\b\w*file\w*\(\s*"(?![$/~])|\bpath\.(root|cwd)\b)");
    const QList<catalog::hcl::Block>& blocks = module.first().outline.blocks;
    return std::any_of(blocks.begin(), blocks.end(),
                       [](const catalog::hcl::Block& block) { return block.text.contains(reads); });
}

class GeneratedLayout : public Layout {
public:
    QJsonObject completeValues(const catalog::Module& /*module*/, const Order& /*order*/,
                               QJsonObject values) const override
    {
        return values;
    }

    void describe(const catalog::Module& module, const Order& order, const QJsonObject& values,
                  Cluster& cluster) const override
    {
        cluster.deployment.generatedRoot = true;
        cluster.deployment.account = order.account;
        learnInputs(module, values, cluster);
        if (module.input("credentials_version") != nullptr) {
            cluster.renewed = cluster.created;
        }
    }

    void requireSound(const Order& order, const QJsonObject& /*values*/) const override
    {
        if (!order.script.isEmpty()) {
            throw Error::input("A deployment script works only with a module that follows the hpc contract.",
                               {}, "Choose the script's folder as the module instead.", "script");
        }
    }

    QString layOut(const DeploymentFolder& folder, const catalog::Module& module, const Order& /*order*/,
                   const QJsonObject& /*values*/) const override
    {
        folder.copyModule(module);
        if (module.parts.size() == 1 && readsWorkingFolder(module)) {
            copyFolder(folder.file(folder.moduleCopy() + '/' + module.first().folder),
                       folder.deployment().folder, {"*.tf", "*.tofu", "*.tf.json", "hpcdeck*", ".gitignore"});
        }
        return {};
    }

    void recognise(const DeploymentFolder& folder, Cluster& cluster) const override
    {
        learnInputs(folder.module(), folder.inputs(), cluster);
        cluster.provider = cluster.deployment.clouds.value(0, catalog::providerWithoutCloud());
    }

    int format() const override { return 2; }

    catalog::Module module(const DeploymentFolder& folder) const override
    {
        return catalog::readCopy(folder.deployment().module, folder.file(folder.moduleCopy()));
    }

    QJsonObject arguments(const DeploymentFolder& /*folder*/, bool* complete) const override
    {
        *complete = true;
        return {};
    }

    void writeInputs(const DeploymentFolder& folder, const QJsonObject& inputs) const override
    {
        folder.writeVariables(inputs);
        const QString root = catalog::rootFor(folder.module(), inputs, folder.moduleCopy());
        writeFile(folder.file(rootFile), root.toUtf8());
    }

    bool usesVault(const DeploymentFolder& folder) const override
    {
        static const QRegularExpression ofVault(R"((resource|data|ephemeral)\s+"?vault_|hashicorp/vault)");
        QDirIterator files(folder.deployment().folder, {"*.tf", "*.tofu", "*.tf.json"}, QDir::Files,
                           QDirIterator::Subdirectories);
        while (files.hasNext()) {
            if (readText(files.next()).contains(ofVault)) {
                return true;
            }
        }
        return false;
    }

    // A change may have turned on another of its modules.
    bool isInitialised(const DeploymentFolder& folder) const override
    {
        const QString initialised = folder.file(initialisedRootFile);
        return QFile::exists(initialised) && readFile(initialised) == readFile(folder.file(rootFile));
    }

    void noteInitialised(const DeploymentFolder& folder) const override
    {
        makePrivateFolder(folder.file(".terraform"));
        writeFile(folder.file(initialisedRootFile), readFile(folder.file(rootFile)));
    }

    // None is taken away: a module that is turned off needs its account once more, to be destroyed.
    void learnInputs(const catalog::Module& module, const QJsonObject& inputs,
                     Cluster& cluster) const override
    {
        cluster.deployment.clouds << module.clouds(inputs);
        cluster.deployment.clouds.removeDuplicates();
        cluster.deployment.traits = catalog::traitsIn(module.entry);
        // An entry with no traits is not one from before there were any.
        cluster.deployment.traits["format"] = 1;
    }

    void learnPlan(const QJsonObject& plan, Cluster& cluster) const override
    {
        store::Deployment& deployment = cluster.deployment;
        deployment.resourceId = deployment.id;
        deployment.marker.clear();
        for (const QString& call : plan["configuration"]["root_module"]["module_calls"].toObject().keys()) {
            if (deployment.marker.isEmpty()) {
                deployment.marker = markerIn(plan, call);
            }
        }
    }

    catalog::Module entryFor(const DeploymentFolder& folder) const override { return module(folder); }
    bool hidesAllOutputs() const override { return true; }
};

} // namespace

const Layout& generatedLayout()
{
    static const GeneratedLayout layout;
    return layout;
}

} // namespace hpcdeck::deploy
