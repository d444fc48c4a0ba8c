#include "app/commands/command.h"

#include "models/tables/export.h"
#include "services/core/text.h"
#include "services/credentials/fleet_renewal.h"
#include "services/credentials/rotate.h"

namespace hpcdeck::commands {
namespace {

tables::SharedTable renewalsTable(const QList<credentials::Renewal>& renewals)
{
    const auto json = [](const credentials::Renewal& row) {
        return QJsonObject{{"name", row.cluster},
                           {"renewed", !row.failure},
                           {"version", row.failure ? QJsonValue() : row.version},
                           {"message", row.failure ? QJsonValue(row.failure->cause()) : QJsonValue()},
                           {"advice", row.failure ? orNull(row.failure->advice()) : QJsonValue()}};
    };
    const auto outcome = [](const credentials::Renewal& row) {
        return tables::Cell{row.failure ? "failed: " + row.failure->text().replace('\n', ' ')
                                        : QString("renewed to version %1").arg(row.version)};
    };
    return tables::makeTable<credentials::Renewal>(
        renewals, {{},
                   {{"Cluster", [](const credentials::Renewal& row) { return tables::Cell{row.cluster}; }},
                    {"Result", outcome}},
                   json});
}

} // namespace

void addRotate(const Subcommand& root)
{
    const Subcommand command =
        root.add("rotate", "Renew the consumer's password, and prove it by logging in", "rotate --due --yes");
    const QStringList& names = command.texts("[NAME]", "The clusters");
    const bool& all = command.flag("--all", "Every cluster that has a password to renew");
    const bool& due = command.flag("--due", "Every cluster whose password is past its maximum age");
    const bool& revoke =
        command.flag("--revoke", "Also remove the consumer's SSH keys, and end their logins");
    command.reports(false).changes([&](Context& context) {
        if (int(all) + int(due) + int(!names.isEmpty()) != 1) {
            throw Error::input("Name clusters, or give either --all or --due.", {},
                               "`hpcdeck list` shows them, with their passwords' ages.");
        }
        Services& with = context.services();
        QStringList chosen = names.isEmpty() ? credentials::renewableClusters(with.store, due) : names;
        chosen.removeDuplicates();
        QList<credentials::Renewal> renewals;
        if (names.size() == 1) {
            const int version = credentials::rotate({names.first(), revoke}, with, context.console);
            renewals << credentials::Renewal{names.first(), version};
        } else {
            renewals = credentials::rotateFleet(chosen, revoke, with, context.console);
        }
        if (renewals.isEmpty() && !context.json) {
            Console::say(due ? "No password is due." : "No cluster has a password to renew.");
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
