#include "ui/desktop/widgets/settings_form.h"

#include "models/live/background.h"
#include "services/core/text.h"

namespace hpcdeck {

SettingsForm::SettingsForm(Fleet& fleet, QString cluster, std::function<bool(const QString&)> wanted)
    : m_fleet(fleet), m_cluster(std::move(cluster)), m_wanted(std::move(wanted))
{
    setLayout(column({}));
}

void SettingsForm::showEvent(QShowEvent* /*event*/)
{
    const auto build = [this](const QList<Setting>& settings) {
        clear(layout());
        for (const Setting& setting : settings) {
            if (!m_wanted || m_wanted(setting.name)) {
                auto* field = new Field(setting.name, setting.label, setting.help, setting.choices);
                field->setText(plainJson(setting.value));
                field->onEdit([this, field](const QString& text) { save(field, text); }, true);
                layout()->addWidget(field);
            }
        }
    };
    inBackground(
        this, [&with = m_fleet.services(), cluster = m_cluster] { return settingsOf(with.store, cluster); }, build);
}

void SettingsForm::save(Field* field, const QString& text)
{
    const auto write = [&with = m_fleet.services(), cluster = m_cluster, name = field->name(), text] {
        changeSetting(with.store, cluster, name, text);
        return true;
    };
    const auto saved = [this, field, text](bool) {
        field->setProblem({});
        m_fleet.reload();
        if (field->name() == "theme") {
            applyTheme(text);
        }
    };
    inBackground(field, write, saved, [field](const Error& error) { field->setProblem(error.sentence()); });
}

} // namespace hpcdeck
