#include "ui/terminal/pages/vault_pages.h"

#include "models/actions/start_task.h"
#include "models/details/entry_details.h"
#include "models/tables/record_tables.h"
#include "services/cloud/accounts.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/table_page.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {
namespace {

void openEntry(Deck& deck, const QString& path)
{
    auto* page = new TextPage(deck, actions::wholeVault, path);
    page->load([&services = deck.services(), path] {
        return details::detailsOf(services.vault().describe(path), details::ownersIn(services).of(path));
    });
    deck.push(page);
}

TablePage* makePathsPage(Deck& deck, const QString& folder, bool deep)
{
    auto* page =
        new TablePage(deck, actions::wholeVault, ("Vault  " + folder + (deep ? "…" : "")).trimmed(), "path");
    page->whileLoading = "Asking Vault…";
    page->whenEmpty = "There is nothing here that the token may list.";
    const auto load = [&deck, page, folder, deep] {
        page->load([&services = deck.services(), folder, deep] {
            return tables::entriesTable(deep ? services.vault().listAll(folder)
                                             : services.vault().list(folder),
                                        false, details::ownersIn(services));
        });
    };
    page->ownBindings = [&deck, page, folder, deep, load] {
        const auto open = [&deck, path = page->current()] {
            if (path.endsWith('/')) {
                deck.push(makePathsPage(deck, path, false));
            } else if (!path.isEmpty()) {
                openEntry(deck, path);
            }
        };
        const auto check = [&deck](bool logins) {
            return [&deck, logins] { deck.follow(actions::checkVault(deck.fleet(), logins)); };
        };
        return QList<Binding>{{"enter", "open", open},
                              {"a", "all paths below",
                               [&deck, folder] { deck.push(makePathsPage(deck, folder, true)); }, !deep},
                              {"c", "check", check(false)},
                              {"C", "check, and log in with each password", check(true), false},
                              {"ctrl-r", "reload", load, false}};
    };
    load();
    return page;
}

} // namespace

Page* makeVaultPage(Deck& deck, const QString& folder)
{
    return makePathsPage(deck, folder.isEmpty() || folder.endsWith('/') ? folder : folder + '/', false);
}

Page* makeAccountsPage(Deck& deck)
{
    auto* page = new TablePage(deck, actions::allAccounts, "Cloud accounts", "account");
    page->whileLoading = "Asking Vault…";
    page->whenEmpty = "There is no account yet. Press a to add one.";
    const auto load = [&services = deck.services(), page] {
        page->load([&services] { return tables::accountsTable(cloud::listAccounts(services.vault())); });
    };
    QObject::connect(&deck.fleet().tasks(), &tasks::TaskQueue::finished, page,
                     [load](const tasks::Task* task) {
                         if (task->subject() == actions::allAccounts) {
                             load();
                         }
                     });
    page->ownBindings = [&deck, page] {
        const auto remove = [&deck, key = page->current()] {
            if (!key.isEmpty()) {
                deck.follow(actions::removeAccount(deck.fleet(), key));
            }
        };
        return QList<Binding>{{"a", "add or change", [&deck] { deck.push(new AccountPage(deck)); }},
                              {"x", "remove", remove, !page->current().isEmpty()}};
    };
    load();
    return page;
}

} // namespace hpcdeck::terminal
