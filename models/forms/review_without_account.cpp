#include "models/forms/review_without_account.h"

#include "models/actions/launch.h"
#include "services/cloud/adapter.h"
#include "services/cloud/clouds.h"
#include "services/cloud/price_list.h"
#include "services/core/text.h"

namespace hpcdeck::forms {
namespace {

store::ClusterSpec specOf(const InputTree& tree)
{
    QJsonObject inputs = tree.values();
    for (const catalog::Input& input : tree.module().inputs) {
        if (!inputs.contains(input.name)) {
            inputs[input.name] = input.defaultValue;
        }
    }
    return store::ClusterSpec::ofInputs(inputs);
}

// Empty where the cloud has no typical prices.
QString estimateFor(const store::ClusterSpec& spec, const cloud::Cloud& cloud)
{
    const cloud::PriceList prices = cloud::PriceList::ofInput(cloud.typicalPrices);
    if (prices.flavors.isEmpty()) {
        return {};
    }
    for (const store::NodeGroup& group : spec.groups + QList{spec.head}) {
        if (!prices.flavors.contains(group.flavor) && group.pricePerHour <= 0) {
            return "The price of " + group.flavor + " is not known without an account.";
        }
    }
    const store::ListPrice total = prices.totalFor(spec);
    const auto monthly = [&](double perHour) {
        return QLocale(QLocale::English).toString(perHour * cloud::Price::hoursPerMonth, 'f', 0) + ' ' +
               prices.currency;
    };
    const QString range = spec.isElastic() ? monthly(total.idle) + " a month with no job, and " +
                                                 monthly(total.running) + " with every node on"
                                           : monthly(total.running) + " a month";
    return "The machines cost about " + range + ". That is at " + cloud.typicalPrices["source"].toString() +
           ", without tax, storage and network.";
}

QStringList whatIsBilled(const store::ClusterSpec& spec)
{
    const auto sized = [](const QString& what, const QString& flavor) {
        return flavor.isEmpty() ? what : what + " (" + flavor + ')';
    };
    QStringList always{sized("the head node", spec.head.flavor),
                       "a volume of " + grouped(spec.homeSizeGb) + " GB for /home"};
    QStringList onDemand;
    for (const store::NodeGroup& group : spec.groups) {
        if (const qsizetype fixed = group.nodes.size() - group.elastic; fixed > 0) {
            always << sized(counted(fixed, group.name + " node"), group.flavor);
        }
        if (group.elastic > 0) {
            onDemand << sized(counted(group.elastic, group.name + " node"), group.flavor);
        }
    }
    QStringList lines{"Billed all the time: " + always.join(", ") +
                      ", the nodes' disks and a public address."};
    if (!onDemand.isEmpty()) {
        lines << "Billed only while jobs run: " + onDemand.join(", ") + '.';
    }
    return lines;
}

} // namespace

tasks::Task* reviewWithoutAccount(fleet::Fleet& fleet, const QString& name, const InputTree& tree,
                                  const QStringList& clouds)
{
    QStringList titles;
    QStringList lines;
    if (!tree.module().hasGeneratedRoot()) {
        const store::ClusterSpec spec = specOf(tree);
        lines << estimateFor(spec, cloud::cloudCalled(clouds.first())) << whatIsBilled(spec);
    }
    for (const QString& one : clouds) {
        titles << cloud::cloudCalled(one).title;
        lines << cloud::cloudCalled(one).whereToGetKeys;
    }
    lines.removeAll(QString());
    lines
        << "With an account, hpcdeck shows the exact plan, and today's price where the cloud publishes one. "
           "Nothing is created until you accept that.";
    const QString needed = titles.join(" and ");
    const Question review{.title = name + " needs an account for " + needed,
                          .detail = lines.join("\n\n"),
                          .verb = "Add an account"};
    return actions::launch(fleet, name, "Reviewing " + name, {},
                           [review, needed](Services&, Progress& progress) -> actions::Result {
                               progress.require(review);
                               throw Error::input("Add an account for " + needed + '.', {},
                                                  "Your inputs are kept.", "account");
                           });
}

} // namespace hpcdeck::forms
