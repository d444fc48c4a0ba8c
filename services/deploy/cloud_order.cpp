#include "services/deploy/cloud_order.h"

#include "services/cloud/accounts.h"
#include "services/cloud/images.h"
#include "services/cluster/kind.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {
namespace {

QString costInWords(const store::ListPrice& price, const store::ClusterSpec& spec,
                    const store::ClusterSpec& before)
{
    if (!spec.isElastic()) {
        return "the cluster then costs about " + priceText({price.running, price.currency}) + '.';
    }
    const auto money = [&](double amount) { return moneyText(amount, price.currency); };
    const double month = cloud::Price::hoursPerMonth;
    QString text = "a month then costs from " + money(price.idle * month) + " with no job, to " +
                   money(price.running * month) + " with every node on.";
    if (spec.budget > 0) {
        text += " Past " + money(spec.budget) + ", no further job gets an elastic node.";
    }
    const auto isNew = [&](const QString& node) { return !before.hasComputeNode(node); };
    if (std::ranges::any_of(spec.elasticNodes(), isNew)) {
        text +=
            "\nEach new node is made and booted once, and goes off when it has been idle. With all on, an "
            "hour costs " +
            money(price.running) + '.';
    }
    return text;
}

QString givenCostInWords(const store::ListPrice& given, const store::ClusterSpec& spec,
                         const store::ClusterSpec& before)
{
    return given.running > 0 ? "At the prices that you gave, " + costInWords(given, spec, before) : "";
}

// A cluster that runs keeps the flavors that its module has chosen.
void proposeMissingValues(cloud::Project& project, const CloudOrder& order, const store::ClusterSpec& before,
                          const Operation& operation)
{
    QJsonObject missing = project.missingValuesOf(order.inputs);
    const QJsonObject running{{"head_flavor", before.head.flavor},
                              {"compute_flavor", before.groups.value(0).flavor}};
    for (const QString& input : missing.keys()) {
        if (!running[input].toString().isEmpty()) {
            missing[input] = running[input];
        }
    }
    if (!missing.isEmpty()) {
        operation.folder().propose(missing);
    }
}

} // namespace

bool hasCloudInputs(const catalog::Module& module)
{
    const QStringList names{"deployment_id", "region",         "image",
                            "head_flavor",   "compute_flavor", "compute_node_count"};
    return std::ranges::all_of(names, [&](const QString& name) { return module.input(name) != nullptr; });
}

std::unique_ptr<cloud::Project> openProject(const Cluster& cluster, Services& services, Progress& progress)
{
    QJsonObject values = DeploymentFolder(cluster.deployment).values();
    if (!cluster.deployment.spec.region.isEmpty()) {
        values["region"] = cluster.deployment.spec.region;
    }
    return cloud::openAccount(services.vault(cluster), cluster.provider, cluster.deployment.account, progress,
                              values);
}

std::unique_ptr<cloud::Project> projectOf(const Cluster& cluster, Services& services, Progress& progress)
{
    const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster);
    const DeploymentFolder folder(cluster.deployment);
    if (cloud == nullptr || cluster.deployment.account.isEmpty() || !folder.exists()) {
        return nullptr;
    }
    bool complete = false;
    const QJsonObject values = folder.values(&complete);
    if (!complete && !cloud->projectInput.isEmpty() && !values.contains(cloud->projectInput)) {
        return nullptr;
    }
    return openProject(cluster, services, progress);
}

CloudOrder CloudOrder::of(const Cluster& cluster)
{
    CloudOrder order{cluster.deployment.spec};
    const DeploymentFolder folder(cluster.deployment);
    if (cluster::cloudWithAdapterOf(cluster) == nullptr) {
        return order;
    }
    order.inputs = folder.values(&order.isFromInputs);
    const catalog::Module module = folder.module();
    order.isFromInputs = order.isFromInputs && hasCloudInputs(module);
    for (const catalog::Input& input : module.inputs) {
        if (order.inputs.value(input.name).isNull() || !order.inputs.contains(input.name)) {
            order.inputs.insert(input.name, input.defaultValue);
        }
    }
    if (order.isFromInputs) {
        const bool isOlderThanVolumes = !order.spec.head.name.isEmpty() && !order.spec.hasVolume();
        order.spec = store::ClusterSpec::ofInputs(order.inputs);
        if (isOlderThanVolumes && !order.inputs.value("move_home").toBool()) {
            order.spec.homeSizeGb = 0;
        }
    }
    return order;
}

QString checkCloudOrder(CloudOrder order, const store::ClusterSpec& before, Operation& operation)
{
    Progress& progress = operation.progress;
    const Cluster& cluster = operation.cluster;
    if (cluster::isLocal(cluster)) {
        return givenCostInWords(cloud::PriceList().totalFor(order.spec), order.spec, before);
    }
    if (cluster::cloudWithAdapterOf(cluster) == nullptr || order.spec.region.isEmpty()) {
        return {};
    }
    // Another module may install Slurm in its own way.
    if (cluster::can(cluster, cluster::Ability::Upgrade)) {
        cloud::requireSuitableImages(order.spec, before);
    }
    const std::unique_ptr<cloud::Project> project = projectOf(cluster, operation.services, progress);
    if (!project) {
        return {};
    }
    progress.step("Checking the account and its quota");
    try {
        project->requireUsable();
        if (order.isFromInputs) {
            proposeMissingValues(*project, order, before, operation);
            order = CloudOrder::of(cluster);
        }
        project->requireRoomFor(order.spec,
                                order.inputs["deployment_id"].toString(cluster.deployment.resourceId),
                                cluster.deployment.homeFrom);
    } catch (const Error& error) {
        // Keys that are enough for OpenTofu may not be allowed to read the quota.
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
        progress.warn("The quota was not checked. " + error.sentence());
    }
    if (order.spec.isElastic() && !before.isElastic()) {
        project->requireCanMakeCredential();
    }
    store::ListPrice& price = operation.cluster.deployment.price;
    price = {};
    try {
        const cloud::PriceList prices = project->pricesFor(order.spec, order.inputs);
        price = prices.totalFor(order.spec);
        if (project->cloud().hasNoPrices) {
            return givenCostInWords(price, order.spec, before);
        }
        // The head counts the spending by them.
        if (order.isFromInputs && (order.spec.isElastic() || order.spec.budget > 0)) {
            operation.folder().propose({{"prices", prices.asInput()}});
        }
        return "At list prices, before tax, " + costInWords(price, order.spec, before);
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return "Its cost is not known. " + error.cause();
    }
}

void requireConsentToWipe(const QStringList& nodes, const Operation& operation)
{
    const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(operation.cluster);
    if (cloud == nullptr || nodes.isEmpty()) {
        return;
    }
    const QRegularExpression pattern(QRegularExpression::anchoredPattern(cloud->flavorsWipedByStop));
    store::ClusterSpec spec = CloudOrder::of(operation.cluster).spec;
    spec.head.nodes = {spec.head.name};
    QStringList wiped;
    for (const store::NodeGroup& group : spec.groups << spec.head) {
        if (!group.flavor.isEmpty() && group.flavor.contains(pattern)) {
            wiped << group.nodes;
        }
    }
    wiped.removeIf([&](const QString& node) { return !nodes.contains(node); });
    if (!wiped.isEmpty()) {
        operation.progress.require(
            {.kind = Question::Kind::Consent,
             .title = "Wipe the local disks of " + slurm::briefHostList(wiped) + '?',
             .detail = cloud->title + " wipes the NVMe disks of that flavor each time it is switched off. "
                                      "/home and the system disk are kept.",
             .consent = "wipe-disks"});
    }
}

QString moneyText(double amount, const QString& currency)
{
    const int decimals = amount > 0 && amount < 1 ? 3 : 2;
    return (QLocale(QLocale::English).toString(amount, 'f', decimals) + ' ' + currency).trimmed();
}

QString priceText(const cloud::Price& price)
{
    return moneyText(price.perHour, price.currency) + " an hour, or " +
           moneyText(price.perMonth(), price.currency) + " a month";
}

} // namespace hpcdeck::deploy
