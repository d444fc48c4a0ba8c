#include "models/actions/entry_tasks.h"

#include "models/actions/launch.h"
#include "services/credentials/entry_secrets.h"

namespace hpcdeck::actions {

tasks::Task* renewSecret(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Renewing a secret", [name](Services& services, Progress& progress) {
        return Result{"The " + credentials::renewSecrets(name, {}, services, progress).value(0).what +
                      " is renewed."};
    });
}

} // namespace hpcdeck::actions
