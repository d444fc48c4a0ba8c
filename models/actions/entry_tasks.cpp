#include "models/actions/entry_tasks.h"

#include "models/actions/launch.h"
#include "services/credentials/entry_secrets.h"
#include "services/deploy/entry_facts.h"
#include "services/kubernetes/components.h"
#include "services/monitor/entry_findings.h"

namespace hpcdeck::actions {

tasks::Task* showSetUp(fleet::Fleet& fleet, const QString& name)
{
    return launch(
        fleet, name, "Reading the log of the set-up", {}, [name](Services& services, Progress& progress) {
            progress.output(monitor::logOfSetUp(services.store.cluster(name), services, progress).trimmed());
            return Result{"This is the end of the log of the set-up."};
        });
}

tasks::Task* showLogOfComponent(fleet::Fleet& fleet, const QString& name, const QString& component)
{
    return launch(fleet, name, "Reading the log of " + component, {},
                  [=](Services& services, Progress& progress) {
                      constexpr int lines = 200;
                      const kubernetes::Kubectl kubectl =
                          deploy::kubectlFor(services.store.cluster(name), services, progress);
                      progress.output(kubernetes::logOf(component, lines, kubectl).trimmed());
                      return Result{"This is the end of the log of " + component + '.'};
                  });
}

tasks::Task* renewSecret(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Renewing a secret", [name](Services& services, Progress& progress) {
        return Result{"The " + credentials::renewSecrets(name, {}, services, progress).value(0).what +
                      " is renewed."};
    });
}

} // namespace hpcdeck::actions
