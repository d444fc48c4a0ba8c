#include "ui/terminal/pages/vault_pages.h"

#include "models/live/briefing.h"
#include "models/live/errands.h"
#include "services/workflows/accounts.h"
#include "services/workflows/vault_check.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/table_page.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck {
namespace {

void openEntry(Deck& deck, const QString& path)
{
    auto* page = new TextPage(deck, errands::wholeVault, path);
    page->load([&with = deck.services(), path] {
        return detailsOf(with.vault().describe(path), ownerOf(path, with.vault().settings(), with.store.clusters()));
    });
    deck.push(page);
}

TablePage* makePathsPage(Deck& deck, const QString& folder, bool deep)
{
    auto* page = new TablePage(deck, errands::wholeVault, ("Vault  " + folder + (deep ? "…" : "")).trimmed(), "path");
    page->whileLoading = "Asking Vault…";
    page->whenEmpty = "There is nothing here that the token may list.";
    const auto load = [&with = deck.services(), page, folder, deep] {
        page->load([&with, folder, deep] { return entriesTable(deep ? with.vault().listAll(folder) : with.vault().list(folder), false); });
    };
    page->ownBindings = [&deck, page, folder, deep, load] {
        const auto open = [&deck, path = page->current()] {
            path.isEmpty() ? void() : path.endsWith('/') ? deck.push(makePathsPage(deck, path, false)) : openEntry(deck, path);
        };
        const auto check = [&deck](bool logins) {
            return [&deck, logins] { deck.follow(errands::checkVault(deck.fleet(), logins), errands::wholeVault); };
        };
        return QList<Binding>{{"enter", "open", open},
                              {"a", "all paths below", [&deck, folder] { deck.push(makePathsPage(deck, folder, true)); }, !deep},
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
    auto* page = new TablePage(deck, errands::allAccounts, "Cloud accounts", "account");
    page->whileLoading = "Asking Vault…";
    page->whenEmpty = "There is no account yet. a adds one.";
    const auto load = [&with = deck.services(), page] { page->load([&with] { return accountsTable(listAccounts(with.vault())); }); };
    QObject::connect(&deck.fleet(), &Fleet::taskChanged, page, [&deck, load](const QString& subject) {
        const Task* task = subject == errands::allAccounts ? deck.fleet().task(subject) : nullptr;
        task != nullptr && !task->isRunning() ? load() : void();
    });
    page->ownBindings = [&deck, page] {
        const auto remove = [&deck, key = page->current()] {
            key.isEmpty() ? void() : deck.follow(errands::removeAccount(deck.fleet(), key), errands::allAccounts);
        };
        return QList<Binding>{{"a", "add or change", [&deck] { deck.push(new AccountPage(deck)); }},
                              {"x", "remove", remove, !page->current().isEmpty()}};
    };
    load();
    return page;
}

} // namespace hpcdeck
