#include "ui/desktop/pages/wizard_inputs_step.h"

#include "models/tasks/background.h"
#include "services/core/files.h"
#include "ui/desktop/form/form_view.h"

#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QShortcut>

namespace hpcdeck::desktop {

WizardInputsStep::WizardInputsStep(forms::ClusterForm& form)
    : m_form(form), m_search(new QLineEdit), m_presets(row({}, tight)), m_note(new Text({}, "muted")),
      m_problem(new Text({}, "problem")), m_script(new Text({}, "code"))
{
    m_script->setObjectName("script text");
    m_problem->setObjectName("form problem");
    m_note->setObjectName("form note");
    m_search->setObjectName("search");
    m_search->setAccessibleName("Search the inputs");
    m_search->setPlaceholderText("Search the inputs (Ctrl+F)");
    m_search->setClearButtonEnabled(true);
    m_search->setFixedWidth(320);
    connect(m_search, &QLineEdit::textChanged, &form, &forms::ClusterForm::setSearch);
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, m_search,
            qOverload<>(&QWidget::setFocus));

    QVBoxLayout* layout = column({row({m_search, Stretch(), m_presets, makeFileMenu()}), m_note, m_problem});
    QScrollArea* area = scrolling(box(column({m_script, new FormView(form)})));
    layout->addWidget(area, 1);
    connect(&form, &forms::ClusterForm::rebuilt, area, [area] { area->ensureVisible(0, 0); });
    setLayout(layout);
    connect(&form, &forms::ClusterForm::rebuilt, this, &WizardInputsStep::rebuild);
    connect(&form, &forms::ClusterForm::changed, this, &WizardInputsStep::present);
}

QPushButton* WizardInputsStep::makeFileMenu()
{
    static const QString kinds = "Values (*.tfvars *.tfvars.json *.json);;All files (*)";
    auto* menu = new QMenu(this);
    menu->addAction("Import values…", [this] {
        const QString path = QFileDialog::getOpenFileName(this, "Import values", {}, kinds);
        if (!path.isEmpty()) {
            m_form.importValues(path);
        }
    });
    menu->addAction("Export values…", [this] {
        const QString path =
            QFileDialog::getSaveFileName(this, "Export values", m_form.basics().name + ".tfvars", kinds);
        if (!path.isEmpty()) {
            m_form.exportValues(path);
        }
    });
    m_showScript = menu->addAction("Show the script", this, &WizardInputsStep::present);
    m_showScript->setCheckable(true);
    m_exportScript = menu->addAction("Export the script…", this, &WizardInputsStep::exportScript);
    menu->addSeparator();
    m_startOver = menu->addAction("Discard the draft", &m_form, &forms::ClusterForm::startOver);
    QPushButton* opener = button("Values", {}, "menu");
    opener->setMenu(menu);
    return opener;
}

void WizardInputsStep::rebuild()
{
    clear(m_presets);
    const QStringList presets = m_form.isLoaded() ? m_form.presets() : QStringList();
    m_presets->addWidget(new Text(presets.isEmpty() ? "" : "Preset ", "muted", false));
    for (const QString& preset : presets) {
        m_presets->addWidget(button(preset, [this, preset] { m_form.applyPreset(preset); }));
    }
    if (!m_form.isLoaded()) {
        m_search->clear();
    }
}

void WizardInputsStep::present()
{
    const bool hasScript = m_form.takesScript() && m_form.basics().script.isEmpty();
    m_showScript->setVisible(hasScript);
    m_exportScript->setVisible(hasScript);
    m_startOver->setVisible(!m_form.isChange());
    m_note->put(m_form.note());
    m_problem->put((m_form.problem("") + ' ' + m_form.problem("failure")).trimmed());
    m_script->put(hasScript && m_showScript->isChecked() ? m_form.script().trimmed() : QString());
}

void WizardInputsStep::exportScript()
{
    const QString path =
        QFileDialog::getSaveFileName(this, "Export the script", "main.tf", "OpenTofu (*.tf)");
    const auto write = [path, script = m_form.script()] {
        writeFile(path, script.toUtf8());
        return true;
    };
    if (!path.isEmpty()) {
        tasks::inBackground(
            this, write, [](bool) {}, [this](const Error& error) { m_problem->put(error.text()); });
    }
}

} // namespace hpcdeck::desktop
