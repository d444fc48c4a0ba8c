#include "ui/terminal/pages/wizard_page.h"

#include "ui/terminal/deck.h"
#include "ui/terminal/pages/flat_forms.h"
#include "ui/terminal/pages/menu_page.h"

namespace hpcdeck::terminal {

WizardPage::WizardPage(Deck& deck, void (forms::ClusterForm::*start)(const QString&), const QString& argument)
    : RowsPage(deck, {}), m_form(deck.services())
{
    // A page that is closed just before a quit must still go in time to write its draft.
    setParent(&deck);
    connect(&m_form, &forms::ClusterForm::changed, this, &WizardPage::present);
    connect(&m_form, &forms::ClusterForm::rebuilt, this, &WizardPage::present);
    (m_form.*start)(argument);
}

void WizardPage::present()
{
    m_rows = m_form.rows(false);
    if (!m_form.isChange() && m_search.isEmpty()) {
        m_rows = basicRows() + m_rows;
    }
    if (m_note != m_form.note()) {
        m_note = m_form.note();
        if (!m_note.isEmpty()) {
            deck().say(m_note);
        }
    }
    if (m_submitWanted && !m_form.isChecking()) {
        submit();
    }
    deck().update();
}

QList<forms::FormRow> WizardPage::basicRows() const
{
    const workflows::CreateRequest& basics = m_form.basics();
    const QList<catalog::CatalogItem>& offers = m_form.offers();
    const auto chosen = std::find_if(offers.begin(), offers.end(), [this](const catalog::CatalogItem& offer) {
        return offer.key() == m_form.offer();
    });
    const catalog::CatalogItem offer = chosen == offers.end() ? catalog::CatalogItem() : *chosen;
    QList<forms::FormRow> all{{.id = ":name",
                               .label = "Name",
                               .help = "How the cluster is called in hpcdeck.",
                               .text = basics.name,
                               .placeholder = "required"},
                              {.kind = forms::FormRow::Kind::Choice,
                               .id = ":offer",
                               .label = "Module",
                               .help = offer.summary().simplified(),
                               .text = offer.title}};
    if (!m_form.clouds().isEmpty()) {
        all << forms::FormRow{.kind = forms::FormRow::Kind::Choice,
                              .id = ":account",
                              .label = "Cloud account",
                              .help = "Press a to add one. You can also fill in the form first.",
                              .text = basics.account,
                              .choices = m_form.accounts()};
    }
    if (m_form.takesScript()) {
        all << forms::FormRow{.id = ":script",
                              .label = "Deployment script",
                              .help = "Your own script, or a folder with one, in place of the inputs below.",
                              .text = basics.script,
                              .placeholder = "optional"};
    }
    return all;
}

QString WizardPage::title() const
{
    const QString purpose = m_form.isChange() ? "Change " + m_form.basics().name : "New cluster";
    return m_search.isEmpty() ? purpose : purpose + "  /" + m_search;
}

QString WizardPage::note() const
{
    if (m_form.isChecking()) {
        return m_form.isLoaded() ? QString("checking…") : m_form.loadingNote();
    }
    return m_form.isSound() ? "ready to plan" : m_form.obstacle();
}

QHash<QString, QString> WizardPage::problems(const QList<forms::FormRow>& rows) const
{
    QHash<QString, QString> all = m_form.problemsByRow(rows);
    for (const QString field : {"name", "offer", "account", "script"}) {
        all[':' + field] = m_form.problem(field);
    }
    // A name that has not been typed yet is not wrong.
    if (m_form.basics().name.isEmpty()) {
        all.remove(":name");
    }
    all[{}] = (m_form.problem({}) + ' ' + m_form.problem("failure")).trimmed();
    return all;
}

void WizardPage::setText(const forms::FormRow& row, QString text)
{
    if (row.id == ":name") {
        m_form.setName(text);
    } else if (row.id == ":account") {
        m_form.setAccount(text);
    } else if (row.id == ":script") {
        m_form.setScript(text);
    } else if (row.kind == forms::FormRow::Kind::Secret) {
        m_form.setSecret(row, Secret(std::move(text)));
    } else {
        m_form.setText(row, text);
    }
}

void WizardPage::chooseOffer()
{
    QList<MenuItem> items;
    int current = 0;
    for (const catalog::CatalogItem& offer : m_form.offers()) {
        if (offer.key() == m_form.offer()) {
            current = static_cast<int>(items.size());
        }
        items << MenuItem{offer.title, offer.description, [this, key = offer.key()] { m_form.choose(key); }};
    }
    const auto add = [this] {
        deck().ask(
            {"Folder, or URL//FOLDER?ref=REF", [this](const QString& source) { m_form.addModule(source); }});
    };
    deck().push(new MenuPage(deck(), "Module",
                             items << MenuItem{"Your own module…", "From a folder or a git URL.", add},
                             current));
}

void WizardPage::addAccount()
{
    auto* page = new AccountPage(deck());
    page->setCloud(m_form.clouds().first());
    page->onSaved = [this](const QString& name) { m_form.takeNewAccount(name); };
    deck().push(page);
}

void WizardPage::edit(const forms::FormRow& row)
{
    const auto add = [this, row](const QString& key) {
        const QString id = m_form.add(row, key);
        moveTo(id.isEmpty() ? row.id : id);
    };
    if (row.id == ":offer") {
        chooseOffer();
    } else if (row.id == ":account" && row.choices.isEmpty()) {
        addAccount();
    } else if (row.kind == forms::FormRow::Kind::Section || row.kind == forms::FormRow::Kind::Group) {
        m_form.toggle(row);
    } else if (row.kind == forms::FormRow::Kind::Add && row.placeholder.isEmpty()) {
        add({});
    } else if (row.kind == forms::FormRow::Kind::Add) {
        deck().ask({"The " + row.placeholder, add});
    } else {
        RowsPage::edit(row);
    }
}

void WizardPage::showVerbs(const forms::FormRow& row)
{
    QList<MenuItem> items;
    for (const forms::Verb verb : row.verbs) {
        items << MenuItem{forms::titleOf(verb), {}, [this, row, verb] { m_form.apply(row, verb); }};
    }
    if (row.kind == forms::FormRow::Kind::Secret) {
        items << MenuItem{
            "Read from a file…", {}, [this, row] {
                deck().ask({"File", [this, row](const QString& path) { m_form.readSecret(row, path); }});
            }};
    }
    deck().push(new MenuPage(deck(), row.id, items));
}

void WizardPage::showFileMenu()
{
    const QString suggestion = m_form.basics().name + ".tfvars";
    const auto importValues = [this, suggestion] {
        deck().ask({"Import from", [this](const QString& path) { m_form.importValues(path); }, suggestion});
    };
    const auto exportValues = [this, suggestion] {
        deck().askWhereToWrite(suggestion, [this](const QString& path) { m_form.exportValues(path); });
    };
    QList<MenuItem> items;
    for (const QString& preset : m_form.presets()) {
        items << MenuItem{"Preset " + preset, {}, [this, preset] { m_form.applyPreset(preset); }};
    }
    items << MenuItem{"Import values…", ".tfvars or .tfvars.json", importValues}
          << MenuItem{"Export values…", "with references, and no secret", exportValues};
    if (!m_form.isChange()) {
        items << MenuItem{"Discard the draft", {}, [this] { m_form.startOver(); }};
    }
    deck().push(new MenuPage(deck(), "Values", items));
}

// Asked for during a check, it waits for that.
void WizardPage::submit()
{
    m_submitWanted = m_form.isChecking();
    if (m_submitWanted) {
        return;
    }
    const QString name = m_form.basics().name;
    if (!m_form.isSound()) {
        const QString obstacle = m_form.obstacle().isEmpty() ? "Correct what is marked." : m_form.obstacle();
        deck().say(name.isEmpty() ? "Give the cluster a name." : obstacle, tables::Tone::Bad);
        return;
    }
    follow(
        m_form.submit(deck().fleet()),
        [this](const Error& error) {
            m_form.lacksAccount() ? addAccount() : void(m_form.showProblem(error));
        },
        [&deck = deck(), name] { deck.go("overview", name); });
}

QList<Binding> WizardPage::bindings()
{
    const auto search = [this](const QString& text) {
        m_search = text;
        m_form.setSearch(text);
    };
    const forms::FormRow row = current();
    QList<Binding> keys = RowsPage::bindings();
    if (!row.verbs.isEmpty()) {
        keys << Binding{"space", "more", [this, row] { showVerbs(row); }};
    }
    if (const forms::Verb verb = row.verbs.value(0, forms::Verb::Null);
        verb == forms::Verb::Unset || verb == forms::Verb::Remove) {
        keys << Binding{"x", verb == forms::Verb::Unset ? "unset" : "remove",
                        [this, row, verb] { m_form.apply(row, verb); }};
    }
    if (!m_search.isEmpty()) {
        keys << Binding{"esc", "clear search", [search] { search({}); }};
    }
    if (!m_form.isChange() && !m_form.clouds().isEmpty()) {
        keys << Binding{"a", "add account", [this] { addAccount(); }};
    }
    if (m_form.isLoaded()) {
        keys << Binding{"v", "values", [this] { showFileMenu(); }};
    }
    return keys << Binding{"p", "plan", [this] { submit(); }}
                << Binding{"/", "search", [this, search] {
                               deck().ask({.label = "/", .text = m_search, .edited = search});
                           }};
}

} // namespace hpcdeck::terminal
