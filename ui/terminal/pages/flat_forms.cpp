#include "ui/terminal/pages/flat_forms.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck {

QList<FormRow> AttachingPage::rows() const
{
    FormRow way{.kind = FormRow::Kind::Choice, .id = "way", .label = "How"};
    for (const auto& [title, description] : AttachForm::ways()) {
        way.choices << title;
    }
    std::tie(way.text, way.help) = AttachForm::ways().at(m_form.way);
    return QList{way} + m_form.rows();
}

void AttachingPage::setText(const FormRow& row, QString text)
{
    m_problems.clear();
    row.id == "way" ? void(m_form.way = static_cast<AttachForm::Way>(row.choices.indexOf(text)))
                    : void(m_form.texts[row.id] = std::move(text));
}

QList<Binding> AttachingPage::bindings()
{
    const auto refused = [this](const Error& error) {
        const QList<FormRow> all = rows();
        const bool hasRow = std::any_of(all.begin(), all.end(), [&](const FormRow& row) { return row.id == error.field(); });
        m_problems = {{hasRow ? error.field() : QString(), error.text()}};
    };
    const auto submit = [this, refused] {
        const QString name = m_form.value("name");
        m_form.isComplete() ? follow(m_form.submit(deck().fleet()), name, refused, [&deck = deck(), name] { deck.go("overview", name); })
                            : deck().say("Fill in its name and where it is.", Tone::Bad);
    };
    return RowsPage::bindings() << Binding{"a", "attach", submit};
}

SettingsPage::SettingsPage(Deck& deck, const QString& cluster) : RowsPage(deck, cluster)
{
    load([](Services&) {});
}

void SettingsPage::load(const std::function<void(Services&)>& before)
{
    const auto work = [&with = deck().services(), cluster = subject(), before] {
        before(with);
        return settingsOf(with.store, cluster);
    };
    const auto done = [this](const QList<Setting>& settings) {
        m_settings = settings;
        m_problems.clear();
        deck().fleet().reload();
    };
    inBackground(this, work, done, [this](const Error& error) {
        m_problems = {{error.field(), error.text()}};
        deck().update();
    });
}

QList<FormRow> SettingsPage::rows() const
{
    QList<FormRow> all;
    for (const Setting& setting : m_settings) {
        all << FormRow{.kind = setting.choices.isEmpty() ? FormRow::Kind::Text : FormRow::Kind::Choice,
                       .id = setting.name,
                       .label = setting.label,
                       .help = setting.help,
                       .text = plainJson(setting.value),
                       .choices = setting.choices};
    }
    return all;
}

void SettingsPage::setText(const FormRow& row, QString text)
{
    load([cluster = subject(), name = row.id, text = std::move(text)](Services& with) { changeSetting(with.store, cluster, name, text); });
}

QList<FormRow> AccountPage::rows() const
{
    const Cloud& cloud = cloudCalled(m_texts["cloud"]);
    QList<FormRow> all{{.id = "name", .label = "Name", .help = "A new name adds an account; an existing one changes it."},
                       {.kind = FormRow::Kind::Choice, .id = "cloud", .label = "Cloud"},
                       {.id = "file", .label = "Import from", .help = cloud.files + ". What you type below comes first."}};
    for (const Cloud& known : knownClouds()) {
        all[1].choices << known.name;
    }
    for (const AccountField& field : cloud.fields) {
        all << FormRow{.kind = field.secret ? FormRow::Kind::Secret : FormRow::Kind::Text,
                       .id = field.variable,
                       .label = field.label,
                       .help = field.variable,
                       .placeholder = m_secrets.contains(field.variable) ? "typed" : ""};
    }
    for (FormRow& row : all) {
        row.text = m_texts.value(row.id);
    }
    return all;
}

void AccountPage::setText(const FormRow& row, QString text)
{
    row.kind == FormRow::Kind::Secret ? void(m_secrets[row.id] = Secret(std::move(text).trimmed()))
                                      : void(m_texts[row.id] = std::move(text));
}

QList<Binding> AccountPage::bindings()
{
    const auto save = [this] {
        SecretValues typed;
        for (const AccountField& field : cloudCalled(m_texts["cloud"]).fields) {
            typed[field.variable] =
                m_secrets.contains(field.variable) ? m_secrets[field.variable].copy() : Secret(m_texts.value(field.variable).trimmed());
        }
        Task* task = errands::saveAccount(deck().fleet(), m_texts["cloud"], m_texts.value("name").trimmed(),
                                          m_texts.value("file").trimmed(), std::move(typed));
        follow(
            task, errands::allAccounts, [this](const Error& error) { m_problem = error.text(); }, [this] { deck().close(this); });
    };
    return RowsPage::bindings() << Binding{"s", "save to Vault", save};
}

} // namespace hpcdeck
