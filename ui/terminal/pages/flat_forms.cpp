#include "ui/terminal/pages/flat_forms.h"

#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

QList<forms::FormRow> AttachingPage::rows() const
{
    forms::FormRow way{.kind = forms::FormRow::Kind::Choice, .id = "way", .label = "How"};
    for (const auto& [title, description] : forms::AttachForm::ways()) {
        way.choices << title;
    }
    std::tie(way.text, way.help) = forms::AttachForm::ways().at(m_form.way);
    return QList{way} + m_form.rows();
}

void AttachingPage::setText(const forms::FormRow& row, QString text)
{
    m_problems.clear();
    if (row.id == "way") {
        m_form.way = static_cast<forms::AttachForm::Way>(row.choices.indexOf(text));
    } else {
        m_form.texts[row.id] = std::move(text);
    }
}

QList<Binding> AttachingPage::bindings()
{
    const auto refused = [this](const Error& error) {
        const QList<forms::FormRow> all = rows();
        const bool hasRow = std::any_of(all.begin(), all.end(),
                                        [&](const forms::FormRow& row) { return row.id == error.field(); });
        m_problems = {{hasRow ? error.field() : QString(), error.text()}};
    };
    const auto submit = [this, refused] {
        if (!m_form.isComplete()) {
            deck().say("Fill in its name and where it is.", tables::Tone::Bad);
            return;
        }
        const auto show = [&deck = deck(), name = m_form.value("name")] { deck.go("overview", name); };
        follow(m_form.submit(deck().fleet()), refused, show);
    };
    return RowsPage::bindings() << Binding{"a", "attach", submit};
}

SettingsPage::SettingsPage(Deck& deck, const QString& cluster) : RowsPage(deck, cluster)
{
    load([](Services&) {});
}

void SettingsPage::load(const std::function<void(Services&)>& before)
{
    const auto work = [&services = deck().services(), cluster = subject(), before] {
        before(services);
        return store::settingsOf(services.store, cluster);
    };
    const auto done = [this](const QList<store::Setting>& settings) {
        m_settings = settings;
        m_problems.clear();
        deck().fleet().reload();
    };
    const auto failed = [this](const Error& error) {
        m_problems = {{error.field(), error.text()}};
        deck().update();
    };
    tasks::inBackground(this, work, done, failed, tasks::serialPool());
}

QList<forms::FormRow> SettingsPage::rows() const
{
    QList<forms::FormRow> all;
    for (const store::Setting& setting : m_settings) {
        using Kind = forms::FormRow::Kind;
        all << forms::FormRow{.kind = setting.choices.isEmpty() ? Kind::Text : Kind::Choice,
                              .id = setting.name,
                              .label = setting.label,
                              .help = setting.help,
                              .text = plainJson(setting.value),
                              .choices = setting.choices};
    }
    return all;
}

void SettingsPage::setText(const forms::FormRow& row, QString text)
{
    load([cluster = subject(), name = row.id, text = std::move(text)](Services& services) {
        store::changeSetting(services, cluster, name, text);
    });
}

QList<Binding> AccountPage::bindings()
{
    const auto save = [this] {
        const auto refused = [this](const Error& error) { m_problem = error.text(); };
        const auto saved = [this] {
            onSaved(m_form.name());
            deck().close(this);
        };
        follow(m_form.submit(deck().fleet()), refused, saved);
    };
    return RowsPage::bindings() << Binding{"s", "save and test", save};
}

} // namespace hpcdeck::terminal
