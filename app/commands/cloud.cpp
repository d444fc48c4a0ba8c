#include "app/commands/command.h"
#include "models/tables/cloud_tables.h"
#include "services/cloud/accounts.h"
#include "services/cloud/provider.h"

namespace hpcdeck::commands {
namespace {

// The arguments that name an account.
struct AccountFlags {
    explicit AccountFlags(const Subcommand& command)
        : name(command.text("ACCOUNT", "The account")),
          provider(command.text(
              "--provider",
              "The account's cloud. Needed only if accounts in several clouds have the same name"))
    {
    }

    std::unique_ptr<cloud::Project> open(Context& context) const
    {
        vault::Vault& vault = context.services().vault();
        const QString cloud = provider.isEmpty() ? cloud::providerOfAccount(vault, name) : provider;
        return cloud::requireApi(vault, cloud, name, context.console);
    }

    const QString& name;
    const QString& provider;
};

void addAccountCheck(const Subcommand& root)
{
    const Subcommand command = root.below("account").add(
        "check", "Test an account's keys, project and rights; exit 3 if a cluster could not be created",
        "account check prod");
    const AccountFlags account(command);
    command.reports().runs(
        [account](Context& context) { return context.print(account.open(context)->check(), {}); });
}

void addRegions(const Subcommand& cloud)
{
    const Subcommand command =
        cloud.add("regions", "List the regions that have instances", "cloud regions prod");
    const AccountFlags account(command);
    command.reports().runs([account](Context& context) {
        context.print(tables::regionsTable(account.open(context)->regions()));
        return Done;
    });
}

using RegionTable = std::function<tables::SharedTable(cloud::Project&, const QString& region)>;

void addRegionTable(const Subcommand& cloud, const QString& name, const QString& description,
                    const RegionTable& read)
{
    const Subcommand command = cloud.add(name, description, "cloud " + name + " prod --region REGION");
    const AccountFlags account(command);
    const QString& region = command.text("--region", "The region");
    command.reports().runs([account, &region, read](Context& context) {
        if (region.isEmpty()) {
            throw Error::input("A region is needed.", {},
                               "Add --region; `hpcdeck cloud regions` lists them.");
        }
        context.print(read(*account.open(context), region));
        return Done;
    });
}

void addLeftovers(const Subcommand& cloud)
{
    const Subcommand command =
        cloud.add("leftovers", "List cloud resources that a deployment left behind; exit 3 if there are any",
                  "cloud leftovers prod --delete");
    const AccountFlags account(command);
    const bool& remove = command.flag("--delete", "Delete them, after asking");
    command.reports().asks().runs([account, &remove](Context& context) {
        Console::catchSignals();
        Services& services = context.services();
        const std::unique_ptr<cloud::Project> api = account.open(context);
        QList<workflows::Leftover> leftovers = workflows::findCloudLeftovers(*api, services, context.console);
        if (remove && !leftovers.isEmpty()) {
            workflows::deleteCloudLeftovers(leftovers, *api, services, context.console);
            leftovers = workflows::findCloudLeftovers(*api, services, context.console);
        }
        if (leftovers.isEmpty() && !context.json) {
            Console::say("Nothing is left over.");
        } else {
            context.print(tables::leftoversTable(leftovers));
        }
        return leftovers.isEmpty() ? Done : FoundProblem;
    });
}

} // namespace

void addCloud(const Subcommand& root)
{
    addAccountCheck(root);
    const Subcommand cloud =
        root.add("cloud", "List a cloud's regions, flavors and images, or the resources left behind in it",
                 "cloud flavors prod --region REGION");
    addRegions(cloud);
    const auto flavors = [](cloud::Project& api, const QString& region) {
        return tables::flavorsTable(api.flavors(region));
    };
    addRegionTable(cloud, "flavors", "List a region's flavors, with the quota left and list prices", flavors);
    const auto images = [](cloud::Project& api, const QString& region) {
        return tables::imagesTable(api.images(region));
    };
    addRegionTable(cloud, "images", "List a region's Linux images", images);
    addLeftovers(cloud);
}

} // namespace hpcdeck::commands
