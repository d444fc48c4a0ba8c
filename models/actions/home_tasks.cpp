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
    // Two homes may have had one name.
    return home.volume.id.isEmpty() ? text : text + " (" + home.volume.id.right(8) + ')';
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
    static const QStringList deeds{"Create a cluster on it", "Delete it"};
    const QList<FormField> fields{
        {.name = "home",
         .label = "Home",
         .kind = FormField::Kind::Choice,
         .value = lines.first(),
         .choices = lines},
        {.name = "deed",
         .label = "Action",
         .kind = FormField::Kind::Choice,
         .value = deeds.first(),
         .choices = deeds},
        {.name = "name", .label = "New cluster's name", .help = "Leave it empty to use the old name."}};
    const auto check = [&services](const FormValues& values) {
        if (values["deed"] == deeds.last()) {
            return FormImpact{{}, {"All files on that home will be deleted."}};
        }
        services.store.requireFreeName(values["name"].isEmpty() ? values["home"].section(':', 0, 0)
                                                                : values["name"]);
        return FormImpact{
            {"The new cluster gets the inputs of the old one. You can change them once it is ready."}};
    };
    const FormValues values =
        progress.fillIn({.kind = Question::Kind::Form, .title = "Kept homes", .form = {fields, check}});
    const deploy::KeptHome home = homes[lines.indexOf(values["home"])];
    if (values["deed"] == deeds.last()) {
        workflows::deleteHome(home, services, progress);
        return {"The home of " + home.name + " is deleted."};
    }
    const QString name = values["name"].isEmpty() ? home.name : values["name"];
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
