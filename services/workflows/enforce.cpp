#include "services/workflows/enforce.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/slurm/policy/association_commands.h"
#include "services/slurm/policy/enforcement.h"
#include <QRegularExpression>

namespace hpcdeck::workflows {
namespace {

bool canEditSlurmConf(const Cluster& cluster)
{
    return cluster::can(cluster, cluster::Ability::ManageAccess);
}

// All who can log in on the head, or have a job.
QStringList usersWithoutAssociation(slurm::Slurm& slurm, const slurm::Policy& policy)
{
    const slurm::QueryOf<QString> logins(
        {.name = "logins",
         .program = "sh",
         .options =
             {"-c",
              "getent passwd | awk -F: '$3 >= 1000 && $3 != 65534 && $7 !~ /nologin|false/ { print $1 }'"}},
        [](const slurm::Reply& reply) {
            return QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts);
        });
    QStringList users = slurm.read(logins);
    std::ranges::transform(policy.jobs, std::back_inserter(users), &slurm::Policy::QueuedJob::user);
    users.removeDuplicates();
    users.removeIf([&](const QString& user) { return !policy.associationsOfUser(user).isEmpty(); });
    users.sort();
    return users;
}

QStringList commandToSet(const QStringList& lines)
{
    // The new lines come first, as sed runs nothing more on a line that it has deleted.
    QStringList words{"sudo", "-n", "sed", "-i"};
    for (const QString& line : lines) {
        words << "-e"
              << "$a" + line;
    }
    for (const QString& line : lines) {
        words << "-e"
              << "/^" + line.section('=', 0, 0) + "=/Id";
    }
    return words << "/etc/slurm/slurm.conf";
}

Question reviewOfEnforcement(const Cluster& cluster, const QStringList& users,
                             const QList<QStringList>& commands)
{
    const QString enrolment =
        users.isEmpty() ? "Every user has an association, so nobody is locked out."
                        : "So that nobody is locked out, these users are first added to the account main: " +
                              users.mid(0, 20).join(", ") + (users.size() > 20 ? ", and more." : ".");
    return {
        .title = "Enforce limits and weigh fair share on " + cluster.name + '?',
        .detail =
            "Every limit that is set then holds, and waiting jobs start in the order of their fair share.\n" +
            enrolment +
            "\nThe controller restarts. Running jobs and the queue are kept. An undo does not turn this off "
            "again.",
        .command = shownCommands(commands)};
}

void requireOptionsInEffect(slurm::Slurm& slurm)
{
    slurm.perform({"sh", "-c", "until scontrol ping | grep -q ' is UP'; do sleep 0.2; done"});
    if (const QStringList lacking = slurm::optionsLacking(slurm::readPolicy(slurm)); !lacking.isEmpty()) {
        throw Error("The controller has restarted, and does not apply " + lacking.join(" or ") + '.', {},
                    "See whether a file that slurm.conf includes sets another value.");
    }
}

} // namespace

QString warningOfLackingOptions(const QStringList& lines, const Cluster& cluster)
{
    if (canEditSlurmConf(cluster)) {
        return "Slurm does not apply this on " + cluster.name + " yet. hpcdeck offers to turn that on next.";
    }
    const bool needsAssociations = !lines.filter("AccountingStorageEnforce").isEmpty();
    return "Slurm will not apply this until slurm.conf has " + lines.join(" and ") +
           ", and slurmctld is restarted." +
           (needsAssociations
                ? " From then on a user with no association cannot submit jobs, so add those first."
                : "");
}

void offerEnforcement(const Cluster& cluster, const Borrow& borrow, Services& services, Progress& progress)
{
    if (!canEditSlurmConf(cluster)) {
        return;
    }
    Question review;
    QList<QStringList> commands;
    borrow([&](slurm::Slurm& slurm) {
        const slurm::Policy policy = slurm::readPolicy(slurm);
        const QStringList users = usersWithoutAssociation(slurm, policy);
        QStringList associations = users;
        associations.replaceInStrings(QRegularExpression("^"), "main/");
        commands = commandsFor(slurm::associationCommands(slurm::editsToEnrol(associations, policy), policy),
                               cluster);
        commands << commandToSet(slurm::optionsLacking(policy))
                 << QStringList{"sudo", "-n", "setsid", "-w", "service", "slurmctld", "restart"};
        review = reviewOfEnforcement(cluster, users, commands);
    });
    if (!progress.ask(review).accepted) {
        progress.warn("It is set, and Slurm does not apply it. Set it again to be asked again.");
        return;
    }
    services.journal.act({.cluster = cluster.name, .operation = "enforce limits", .detail = review.command},
                         [&] {
                             borrow([&](slurm::Slurm& slurm) {
                                 progress.step("Restarting the controller");
                                 for (const QStringList& words : std::as_const(commands)) {
                                     slurm.perform(words);
                                 }
                                 requireOptionsInEffect(slurm);
                             });
                         });
}

} // namespace hpcdeck::workflows
