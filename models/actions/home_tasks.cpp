#include "models/actions/home_tasks.h"

#include "models/actions/launch.h"
#include "models/actions/start_task.h"
#include "services/deploy/cloud_order.h"
#include "services/workflows/destroy.h"
#include "services/workflows/homes.h"
#include "services/workflows/upgrade.h"

namespace hpcdeck::actions {
namespace {

QString describeHome(const deploy::KeptHome& home)
{
    QString text = QString("%1: %2 GB on %3").arg(home.name).arg(home.volume.sizeGb).arg(home.provider);
    if (home.price && home.price->perHour > 0) {
        text += ", " + deploy::moneyText(home.price->perMonth(), home.price->currency) + " a month";
    }
    return text;
}

Result chooseAmongHomes(Services& services, Progress& progress)
{
    bool isComplete = true;
    const QList<deploy::KeptHome> homes = deploy::keptHomes(services, progress, &isComplete);
    if (homes.isEmpty()) {
        return {isComplete ? "No home is kept." : "No kept home was found, but not every account answered."};
    }
    QStringList lines;
    std::ranges::transform(homes, std::back_inserter(lines), describeHome);
    const QString choice =
        progress.choose({.kind = Question::Kind::Choice,
                         .title = "Kept homes",
                         .detail = lines.join('\n'),
                         .choices = {{"c", "Create a cluster on one"}, {"d", "Delete one"}}});
    deploy::KeptHome home = homes.first();
    if (homes.size() > 1) {
        home = deploy::keptHomeCalled(progress.askForText("Which home?", lines.join('\n'), home.name),
                                      services, progress);
    }
    if (choice == "d") {
        workflows::deleteHome(home, services, progress);
        return {"The home of " + home.name + " is deleted."};
    }
    const QString name = progress.askForText(
        "What should the new cluster be called?",
        "It gets the inputs that " + home.name + " had. Change them once it is ready.", home.name);
    workflows::create(workflows::requestOnHome({name}, home, services), services, progress);
    return {name + " is ready."};
}

} // namespace

tasks::Task* moveHome(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Moving the /home of " + name,
                   [name](Services& services, Progress& progress) {
                       workflows::upgrade({.name = name, .movesHome = true}, services, progress);
                       return Result{"The /home of " + name + " is on a volume."};
                   });
}

tasks::Task* destroyKeepingHome(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Destroying " + name, [name](Services& services, Progress& progress) {
        workflows::destroy(name, true, services, progress);
        return Result{name + " is destroyed, and its home is kept."};
    });
}

tasks::Task* manageKeptHomes(fleet::Fleet& fleet)
{
    return launch(fleet, wholeFleet, "Kept homes", {":homes"}, chooseAmongHomes);
}

} // namespace hpcdeck::actions
