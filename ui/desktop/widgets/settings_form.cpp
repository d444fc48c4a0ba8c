#include "ui/desktop/widgets/settings_form.h"

#include "models/tasks/background.h"
#include "services/core/text.h"

namespace hpcdeck::desktop {

SettingsForm::SettingsForm(fleet::Fleet& fleet, QString cluster, std::function<bool(const QString&)> wanted)
    : m_fleet(fleet), m_cluster(std::move(cluster)), m_wanted(std::move(wanted))
{
    setLayout(column({}));
}

void SettingsForm::showEvent(QShowEvent* /*event*/)
{
    const auto build = [this](const QList<store::Setting>& settings) {
        clear(layout());
        for (const store::Setting& setting : settings) {
            if (!m_wanted || m_wanted(setting.name)) {
                auto* field = new Field(setting.name, setting.label, setting.help, setting.choices);
                field->setText(plainJson(setting.value));
                field->onEdit([this, field](const QString& text) { save(field, text); }, true);
                layout()->addWidget(field);
            }
        }
    };
    const auto read = [&services = m_fleet.services(), cluster = m_cluster] {
        return store::settingsOf(services.store, cluster);
    };
    const auto failed = [this](const Error& error) {
        clear(layout());
        layout()->addWidget(new Text(error.text(), "problem"));
    };
    tasks::inBackground(this, read, build, failed, tasks::serialPool());
}

void SettingsForm::save(Field* field, const QString& text)
{
    const auto write = [&services = m_fleet.services(), cluster = m_cluster, name = field->name(), text] {
        store::changeSetting(services, cluster, name, text);
        return true;
    };
    const auto saved = [this, field, text](bool) {
        field->setProblem({});
        m_fleet.reload();
        if (field->name() == "theme") {
            applyTheme(text);
        }
    };
    const auto failed = [field](const Error& error) { field->setProblem(error.sentence()); };
    tasks::inBackground(field, write, saved, failed, tasks::serialPool());
}

} // namespace hpcdeck::desktop
