#include "app/commands/command.h"

#include "models/tables/export.h"
#include "services/cluster/credential.h"
#include "services/core/text.h"
#include "services/credentials/entry_secrets.h"
#include "services/credentials/fleet_renewal.h"
#include "services/credentials/rotate.h"

namespace hpcdeck::commands {
namespace {

tables::SharedTable renewalsTable(const QList<credentials::Renewal>& renewals)
{
    const auto json = [](const credentials::Renewal& row) {
        return QJsonObject{
            {"name", row.cluster},
            {"renewed", !row.failure},
            {"what", row.renewed.what},
            {"proved", row.renewed.isProved},
            {"version", row.failure || row.renewed.version == 0 ? QJsonValue() : row.renewed.version},
            {"message", row.failure ? QJsonValue(row.failure->cause()) : QJsonValue()},
            {"advice", row.failure ? orNull(row.failure->advice()) : QJsonValue()}};
    };
    const auto outcome = [](const credentials::Renewal& row) {
        const QString what = row.renewed.what == "password" ? QString() : row.renewed.what + ' ';
        if (row.failure) {
            return tables::Cell{what + "failed: " + row.failure->text().replace('\n', ' ')};
        }
        const QString version =
            row.renewed.version > 0 ? QString(" to version %1").arg(row.renewed.version) : "";
        return tables::Cell{what + "renewed" + version + (row.renewed.isProved ? "" : ", and not proved")};
    };
    return tables::makeTable<credentials::Renewal>(
        renewals, {{},
                   {{"Cluster", [](const credentials::Renewal& row) { return tables::Cell{row.cluster}; }},
                    {"Result", outcome}},
                   json});
}

QList<credentials::Renewal> ofCluster(const QString& name, const QList<credentials::Renewed>& renewed)
{
    QList<credentials::Renewal> renewals;
    for (const credentials::Renewed& one : renewed) {
        renewals << credentials::Renewal{name, one};
    }
    return renewals;
}

} // namespace

void addRotate(const Subcommand& root)
{
    const Subcommand command =
        root.add("rotate", "Renew the first user's password or the cluster's keys, and test that they work",
                 "rotate lab --what all");
    const QStringList& names = command.texts("[NAME]", "The clusters");
    const bool& all = command.flag("--all", "Every cluster that has such a credential");
    const bool& due = command.flag("--due", "Every cluster whose credential is past its maximum age");
    const QStringList& given =
        command.texts("--what", "password, which is the default, admin-key, host-keys, munge, a secret that "
                                "the module names, or all. munge pauses the jobs");
    const bool& revoke = command.flag("--revoke", "Also remove the user's SSH keys, and end their logins");
    command.reports(false).changes([&](Context& context) {
        if (int(all) + int(due) + int(!names.isEmpty()) != 1) {
            throw Error::input("Name clusters, or give either --all or --due.", {},
                               "`hpcdeck list` shows them, with their passwords' ages.");
        }
        Services& services = context.services();
        const QStringList words = given.join(',').split(',', Qt::SkipEmptyParts);
        if (names.size() == 1 &&
            credentials::areSecretsOfEntry(words, services.store.cluster(names.first()))) {
            context.print(renewalsTable(ofCluster(
                names.first(), credentials::renewSecrets(names.first(), words, services, context.console))));
            return Done;
        }
        const QStringList what = cluster::credentialNames(words);
        QList<credentials::RotateRequest> requests;
        if (names.isEmpty()) {
            requests = credentials::renewalsOf(services.store.clusters(), what, due);
        }
        QStringList chosen = names;
        chosen.removeDuplicates();
        for (const QString& name : std::as_const(chosen)) {
            requests << credentials::RotateRequest{.name = name, .what = what};
        }
        for (credentials::RotateRequest& request : requests) {
            request.revoke = revoke;
        }
        const QList<credentials::Renewal> renewals =
            names.size() == 1
                ? ofCluster(names.first(), credentials::rotate(requests.first(), services, context.console))
                : credentials::rotateFleet(requests, services, context.console);
        if (renewals.isEmpty() && !context.json) {
            const QString noun = what == QStringList("password") ? "password" : "such credential";
            Console::say(due ? "No " + noun + " is due." : "No cluster has a " + noun + " to renew.");
            return Done;
        }
        context.print(renewalsTable(renewals));
        const auto hasFailed = [](const credentials::Renewal& renewal) {
            return renewal.failure.has_value();
        };
        return std::any_of(renewals.begin(), renewals.end(), hasFailed) ? Failed : Done;
    });
}

} // namespace hpcdeck::commands
