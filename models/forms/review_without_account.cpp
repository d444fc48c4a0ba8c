#include "models/forms/review_without_account.h"

#include "models/actions/launch.h"
#include "services/cloud/clouds.h"
#include "services/core/text.h"

namespace hpcdeck::forms {
namespace {

QStringList whatIsBilled(const InputTree& tree)
{
    QJsonObject inputs = tree.values();
    for (const catalog::Input& input : tree.module().inputs) {
        if (!inputs.contains(input.name)) {
            inputs[input.name] = input.defaultValue;
        }
    }
    const store::ClusterSpec spec = store::ClusterSpec::ofInputs(inputs);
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
    QStringList lines = tree.module().hasGeneratedRoot() ? QStringList() : whatIsBilled(tree);
    for (const QString& one : clouds) {
        titles << cloud::cloudCalled(one).title;
        lines << cloud::cloudCalled(one).whereToGetKeys;
    }
    lines.removeAll(QString());
    lines << "With an account, hpcdeck shows the exact plan, and the price where the cloud publishes one. "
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
