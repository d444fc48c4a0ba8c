#include "ui/terminal/pages/wizard_page.h"

#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"

namespace hpcdeck {

WizardPage::WizardPage(Deck& deck, void (ClusterForm::*start)(const QString&), const QString& argument)
    : RowsPage(deck, {}), m_form(deck.services())
{
    connect(&m_form, &ClusterForm::changed, this, &WizardPage::present);
    connect(&m_form, &ClusterForm::rebuilt, this, &WizardPage::present);
    (m_form.*start)(argument);
}

void WizardPage::present()
{
    m_rows = (m_form.isChange() || !m_search.isEmpty() ? QList<FormRow>() : basicRows()) + m_form.rows(false);
    if (std::exchange(m_note, m_form.note()) != m_form.note() && !m_note.isEmpty()) {
        deck().say(m_note);
    }
    if (m_submitWanted && !m_form.isChecking()) {
        submit();
    }
    deck().update();
}

QList<FormRow> WizardPage::basicRows() const
{
    const CreateRequest& basics = m_form.basics();
    const QList<Offer>& offers = m_form.offers();
    const auto chosen = std::find_if(offers.begin(), offers.end(), [this](const Offer& offer) { return offer.key() == m_form.offer(); });
    const Offer offer = chosen == offers.end() ? Offer() : *chosen;
    QList<FormRow> all{
        {.id = ":name", .label = "Name", .help = "How the cluster is called in hpcdeck.", .text = basics.name, .placeholder = "required"},
        {.kind = FormRow::Kind::Choice, .id = ":offer", .label = "Module", .help = offer.description, .text = offer.title}};
    if (!m_form.clouds().isEmpty()) {
        all << FormRow{.kind = FormRow::Kind::Choice,
                       .id = ":account",
                       .label = "Cloud account",
                       .help = "Its secrets are in Vault. :accounts adds one.",
                       .text = basics.account,
                       .choices = m_form.accounts()};
    }
    if (m_form.takesScript()) {
        all << FormRow{.id = ":script",
                       .label = "Deployment script",
                       .help = "Your own script, or a folder with one, in place of the inputs below.",
                       .text = basics.script,
                       .placeholder = "optional"};
    }
    return all;
}

QString WizardPage::title() const
{
    return (m_form.isChange() ? "Change " + m_form.basics().name : "New cluster") + (m_search.isEmpty() ? QString() : "  /" + m_search);
}

QString WizardPage::note() const
{
    return m_form.isChecking() ? m_form.isLoaded() ? "checking…" : "reading the module…"
           : m_form.isSound()  ? "ready to plan"
                               : m_form.obstacle();
}

QHash<QString, QString> WizardPage::problems(const QList<FormRow>& rows) const
{
    QHash<QString, QString> all = m_form.problemsByRow(rows);
    for (const QString field : {"name", "offer", "account", "script"}) {
        // A name that has not been typed yet is not wrong.
        all[':' + field] = field == "name" && m_form.basics().name.isEmpty() ? QString() : m_form.problem(field);
    }
    all[{}] = (m_form.problem({}) + ' ' + m_form.problem("failure")).trimmed();
    return all;
}

void WizardPage::setText(const FormRow& row, QString text)
{
    if (row.id == ":name") {
        m_form.setName(text);
    } else if (row.id == ":account") {
        m_form.setAccount(text);
    } else if (row.id == ":script") {
        m_form.setScript(text);
    } else if (row.kind == FormRow::Kind::Secret) {
        m_form.setSecret(row, Secret(std::move(text)));
    } else {
        m_form.setText(row, text);
    }
}

void WizardPage::chooseOffer()
{
    QList<MenuItem> items;
    int current = 0;
    for (const Offer& offer : m_form.offers()) {
        current = offer.key() == m_form.offer() ? static_cast<int>(items.size()) : current;
        items << MenuItem{offer.title, offer.description, [this, key = offer.key()] { m_form.choose(key); }};
    }
    const auto add = [this] {
        deck().ask({"Folder, or URL//FOLDER?ref=REF", [this](const QString& source) { m_form.addModule(source); }});
    };
    deck().push(new MenuPage(deck(), "Module", items << MenuItem{"Your own module…", "From a folder or a git URL.", add}, current));
}

void WizardPage::edit(const FormRow& row)
{
    const auto add = [this, row](const QString& key) {
        const QString id = m_form.add(row, key);
        moveTo(id.isEmpty() ? row.id : id);
    };
    if (row.id == ":offer") {
        chooseOffer();
    } else if (row.kind == FormRow::Kind::Section || row.kind == FormRow::Kind::Group) {
        m_form.toggle(row);
    } else if (row.kind == FormRow::Kind::Add) {
        row.placeholder.isEmpty() ? add({}) : deck().ask({"The " + row.placeholder, add});
    } else {
        RowsPage::edit(row);
    }
}

void WizardPage::showVerbs(const FormRow& row)
{
    QList<MenuItem> items;
    for (const Verb verb : row.verbs) {
        items << MenuItem{titleOf(verb), {}, [this, row, verb] { m_form.apply(row, verb); }};
    }
    if (row.kind == FormRow::Kind::Secret) {
        items << MenuItem{"Read from a file…", {}, [this, row] {
                              deck().ask({"File", [this, row](const QString& path) { m_form.readSecret(row, path); }});
                          }};
    }
    deck().push(new MenuPage(deck(), row.id, items));
}

void WizardPage::showFileMenu()
{
    const auto withPath = [this](const QString& label, void (ClusterForm::*use)(const QString&)) {
        return [this, label, use] {
            deck().ask({label, [this, use](const QString& path) { (m_form.*use)(path); }, m_form.basics().name + ".tfvars"});
        };
    };
    QList<MenuItem> items;
    for (const QString& preset : m_form.presets()) {
        items << MenuItem{"Preset " + preset, {}, [this, preset] { m_form.applyPreset(preset); }};
    }
    items << MenuItem{"Import values…", ".tfvars or .tfvars.json", withPath("Import from", &ClusterForm::importValues)}
          << MenuItem{"Export values…", "with references, and no secret", withPath("Export to", &ClusterForm::exportValues)};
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
        deck().say(name.isEmpty()                ? "Give the cluster a name."
                   : m_form.obstacle().isEmpty() ? "Correct what is marked."
                                                 : m_form.obstacle(),
                   Tone::Bad);
        return;
    }
    follow(
        m_form.submit(deck().fleet()), name, [this](const Error& error) { m_form.showProblem(error); },
        [&deck = deck(), name] { deck.go("overview", name); });
}

QList<Binding> WizardPage::bindings()
{
    const auto search = [this](const QString& text) { m_form.setSearch(m_search = text); };
    const FormRow row = current();
    QList<Binding> keys = RowsPage::bindings();
    if (!row.verbs.isEmpty()) {
        keys << Binding{"space", "more", [this, row] { showVerbs(row); }};
    }
    if (const Verb verb = row.verbs.value(0, Verb::Null); verb == Verb::Unset || verb == Verb::Remove) {
        keys << Binding{"x", verb == Verb::Unset ? "unset" : "remove", [this, row, verb] { m_form.apply(row, verb); }};
    }
    if (!m_search.isEmpty()) {
        keys << Binding{"esc", "clear search", [search] { search({}); }};
    }
    if (m_form.isLoaded()) {
        keys << Binding{"v", "values", [this] { showFileMenu(); }};
    }
    return keys << Binding{"p", "plan", [this] { submit(); }}
                << Binding{"/", "search", [this, search] { deck().ask({.label = "/", .text = m_search, .edited = search}); }};
}

} // namespace hpcdeck
