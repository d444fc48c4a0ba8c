#include "services/credentials/trial_login.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/log.h"
#include "services/core/text.h"

namespace hpcdeck::credentials {
namespace {

// The notes are /var/lib/hpc-logins/USER.
constexpr auto setAsideScript = R"sh(
cd /var/lib/hpc-logins || exit 0
[ ! -e "$0" ] || cp -p "$0" ".$0"
)sh";

constexpr auto putBackScript = R"sh(
cd /var/lib/hpc-logins || exit 0
if [ -e ".$0" ]; then mv ".$0" "$0"; else rm -f "$0"; fi
)sh";

// The trial counts without it.
void editNote(const char* script, const QString& user, const AdminsShell& asAdmin)
{
    try {
        asAdmin(shellCommand({"sudo", "-n", "sh", "-c", script, user}).toUtf8());
    } catch (const Error& error) {
        qCDebug(logs::deploy) << "the note of a login was left as it is:" << error.summary();
    }
}

} // namespace

bool logsInUnnoted(const ssh::Endpoint& login, const Cluster& cluster, const AdminsShell& asAdmin,
                   Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::ManageAccess)) {
        return cluster::logsIn(login, cluster, progress);
    }
    editNote(setAsideScript, login.user, asAdmin);
    const auto putBack = qScopeGuard([&] { editNote(putBackScript, login.user, asAdmin); });
    return cluster::logsIn(login, cluster, progress);
}

bool logsInUnnoted(const ssh::Endpoint& login, const Cluster& cluster, Services& services, Progress& progress)
{
    cluster::LateLogin admin(cluster, services);
    const auto asAdmin = [&](const QByteArray& script) {
        return admin.slurm(progress).connection().run(script, progress);
    };
    return logsInUnnoted(login, cluster, asAdmin, progress);
}

} // namespace hpcdeck::credentials
