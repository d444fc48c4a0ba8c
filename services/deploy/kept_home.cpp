#include "services/deploy/kept_home.h"

#include "services/catalog/secrecy.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/cluster/manifest.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/node_resources.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::deploy {
namespace {

constexpr auto homesInVault = "secret/hpcdeck/homes/";

QRegularExpressionMatch markIn(const QString& name)
{
    static const QRegularExpression mark(R"(\Akept-home ([\w-]+) ([\w-]+)\z)");
    return mark.match(name);
}

QJsonObject factsKeptWith(const QString& id, vault::Vault& vault)
{
    return vault.metadata(homesInVault + id).value_or(vault::VaultEntry()).facts;
}

QList<KeptHome> localHomes(vault::Vault& vault)
{
    QList<KeptHome> homes;
    for (const QFileInfo& folder :
         QDir(local::keptHomesFolder()).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (const QRegularExpressionMatch mark = markIn(folder.fileName()); mark.hasMatch()) {
            const int sizeGb = factsKeptWith(mark.captured(2), vault).value("size_gb").toString().toInt();
            homes << KeptHome{.name = mark.captured(1),
                              .id = mark.captured(2),
                              .provider = catalog::providerWithoutCloud(),
                              .volume = {.path = folder.filePath(), .sizeGb = sizeGb},
                              .price = cloud::Price()};
        }
    }
    return homes;
}

// Each has only its provider, its account and its project.
QList<KeptHome> placesToLook(vault::Vault& vault)
{
    QList<KeptHome> places;
    const QList<vault::VaultEntry> records = vault.withMetadata(vault.listAll(homesInVault));
    for (const cloud::Account& account : cloud::listAccounts(vault)) {
        QSet<QString> projects{account.project()};
        places << KeptHome{.provider = account.provider, .account = account.name};
        for (const vault::VaultEntry& record : records) {
            const QString project = record.fact("project");
            const bool isIts =
                record.fact("provider") == account.provider && record.fact("account") == account.name;
            if (isIts && !project.isEmpty() && !projects.contains(project)) {
                projects << project;
                const QJsonObject input{{cloud::cloudCalled(account.provider).projectInput, project}};
                places << KeptHome{.provider = account.provider, .account = account.name, .project = input};
            }
        }
    }
    return places;
}

std::unique_ptr<cloud::Project> projectWith(const KeptHome& home, vault::Vault& vault, Progress& progress)
{
    return cloud::openAccount(vault, home.provider, home.account, progress, home.project);
}

QList<KeptHome> homesAt(KeptHome home, vault::Vault& vault, Progress& progress)
{
    QList<KeptHome> homes;
    const std::unique_ptr<cloud::Project> project = projectWith(home, vault, progress);
    for (const cloud::Resource& resource : project ? project->resources() : QList<cloud::Resource>()) {
        const QRegularExpressionMatch mark = markIn(resource.name);
        if (!project->isVolume(resource) || !mark.hasMatch()) {
            continue;
        }
        home.name = mark.captured(1);
        home.id = mark.captured(2);
        home.volume = resource;
        try {
            if (!project->cloud().hasNoPrices) {
                home.price = project->priceOfVolume(resource.region, resource.sizeGb);
            }
        } catch (const Error& error) {
            progress.throwIfCancelled();
            progress.warn("What the home of " + home.name + " costs is not known. " + error.cause());
            home.price.reset();
        }
        homes << home;
    }
    return homes;
}

void writeRecord(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const store::Deployment& deployment = cluster.deployment;
    const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster);
    QJsonObject inputs = operation.folder().values();
    const QStringList own{"deployment_id", "cloud_account", "credentials_version",
                          "key_versions",  "move_home",     "ssh_port",
                          "nodes_dir"};
    // Its secret inputs go with the cluster.
    for (const QString& name : inputs.keys()) {
        if (own.contains(name) || inputs[name].isNull() || !catalog::referencesIn(inputs[name]).isEmpty()) {
            inputs.remove(name);
        }
    }
    inputs["users"] = deployment.users;
    vault::SecretValues values;
    values["inputs"] = Secret(compactJson(inputs));
    QJsonObject facts{
        {"cluster", cluster.name},
        {"provider", cluster.provider},
        {"size_gb", QString::number(deployment.spec.homeSizeGb)},
        {"image", cloud != nullptr ? deployment.spec.head.image : local::LocalNodes(cluster).system()}};
    if (cloud != nullptr && inputs.value(cloud->projectInput).isString()) {
        facts["account"] = deployment.account;
        facts["project"] = inputs.value(cloud->projectInput);
    }
    operation.vault().write(homesInVault + deployment.id, values, facts);
}

// The mark comes first: a volume that is in no state and has no mark would pass for a leftover.
void keepInCloud(const QString& name, Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const std::unique_ptr<cloud::Project> project =
        projectOf(cluster, operation.services, operation.progress);
    const QString address = cluster::Manifest(cluster.deployment).volume();
    QString listedId;
    for (const QJsonValue& resource : resourcesInState(operation.tofu()->inspectState(operation.progress))) {
        if (resource["address"] == address) {
            listedId = resource["values"]["id"].toString();
        }
    }
    const QList<cloud::Resource> all = project->resources();
    const auto volume = std::ranges::find_if(all, [&](const cloud::Resource& one) {
        const bool bearsOurId = one.name == name || one.name.contains(cluster.deployment.resourceId);
        return project->isVolume(one) && (listedId.isEmpty() ? bearsOurId : one.id == listedId);
    });
    if (volume == all.end()) {
        throw Error("The cloud has no volume of " + cluster.name + " to keep.", "Nothing was destroyed.",
                    "Look for it in the cloud's console. Without --keep-home, the rest is destroyed.");
    }
    if (volume->name != name) {
        project->renameVolume(*volume, name);
    }
    if (!listedId.isEmpty()) {
        operation.tofu()->forget({address}, operation.progress);
    }
}

} // namespace

bool isNameOfKeptHome(const QString& name)
{
    return markIn(name).hasMatch();
}

QList<KeptHome> keptHomes(Services& services, Progress& progress, bool* isComplete)
{
    vault::Vault& vault = services.vault();
    QList<KeptHome> homes = localHomes(vault);
    for (const KeptHome& place : placesToLook(vault)) {
        try {
            // Two accounts may share a project.
            for (const KeptHome& home : homesAt(place, vault, progress)) {
                if (std::ranges::find(homes, home.id, &KeptHome::id) == homes.end()) {
                    homes << home;
                }
            }
        } catch (const Error& error) {
            progress.throwIfCancelled();
            progress.warn("The account " + place.account + " could not be asked for kept homes. " +
                          error.sentence());
            if (isComplete != nullptr) {
                *isComplete = false;
            }
        }
    }
    return homes;
}

KeptHome keptHomeCalled(const QString& name, Services& services, Progress& progress)
{
    QStringList names;
    QStringList ids;
    KeptHome found;
    for (const KeptHome& home : keptHomes(services, progress)) {
        names << home.name;
        if (home.name == name || home.id == name) {
            ids << home.id;
            found = home;
        }
    }
    if (ids.isEmpty()) {
        throw Error::input("There is no kept home \"" + name.left(60) + "\".", {},
                           didYouMean(name, names) + "`hpcdeck home list` shows them.");
    }
    if (ids.size() > 1) {
        throw Error::input("Several kept homes are called " + name + '.', {},
                           "Give the id of one: " + ids.join(", ") + '.');
    }
    return found;
}

QJsonObject inputsKeptWith(const KeptHome& home, Services& services)
{
    std::optional<vault::SecretValues> values = services.vault().read(homesInVault + home.id);
    return values ? parseJsonObject(QString::fromUtf8((*values)["inputs"].reveal()), homesInVault + home.id)
                  : QJsonObject();
}

QString imageKeptWith(const QString& id, vault::Vault& vault)
{
    return factsKeptWith(id, vault).value("image").toString();
}

void deleteKeptHome(const KeptHome& home, Services& services, Progress& progress)
{
    if (local::isLocal(home.provider)) {
        local::removeKeptHome(home.volume.path, progress);
    } else {
        projectWith(home, services.vault(), progress)->remove({home.volume});
    }
    forgetKeptHome(home.id, services.vault());
}

void forgetKeptHome(const QString& id, vault::Vault& vault)
{
    vault.purge(homesInVault + id);
}

void keepHome(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const QString name = "kept-home " + cluster.name + ' ' + cluster.deployment.id;
    operation.progress.step("Keeping the volume with /home");
    if (!operation.vault().metadata(homesInVault + cluster.deployment.id)) {
        writeRecord(operation);
    }
    if (!cluster::isLocal(cluster)) {
        keepInCloud(name, operation);
        return;
    }
    const QString folder = makePrivateFolder(local::keptHomesFolder()) + '/' + name;
    local::LocalNodes(cluster).keepHome(folder, operation.progress);
    if (!QFileInfo::exists(folder)) {
        throw Error(cluster.name + " has no /home to keep in " + cluster.deployment.nodesFolder + '.',
                    "Nothing was destroyed.",
                    "Put that folder back. Without --keep-home, the rest is destroyed.");
    }
}

} // namespace hpcdeck::deploy
