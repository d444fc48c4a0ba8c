#include "ui/desktop/pages/wizard_inputs_step.h"

#include "models/live/background.h"
#include "services/core/files.h"

#include <QFileDialog>

namespace hpcdeck {

WizardInputsStep::WizardInputsStep(ClusterForm& form)
    : m_form(form), m_groups(column({}, near)), m_problem(new Text({}, "problem")), m_script(new Text({}, "code")),
      m_showScript(button("Show the script", [this] { showProblems(); })),
      m_scriptBar(box(row({m_showScript, button("Export the script…", [this] { exportScript(); }), Stretch()})))
{
    m_script->setObjectName("script text");
    m_problem->setObjectName("form problem");
    m_showScript->setCheckable(true);
    setLayout(column({m_problem, m_groups, m_scriptBar, m_script, Stretch()}));
    connect(&form, &ClusterForm::rebuilt, this, &WizardInputsStep::rebuild);
    connect(&form, &ClusterForm::checked, this, &WizardInputsStep::showProblems);
}

void WizardInputsStep::rebuild()
{
    clear(m_groups);
    m_fields.clear();
    QVBoxLayout* group = nullptr;
    QString page;
    for (const Input& input : m_form.inputs()) {
        if (group == nullptr || input.page != page) {
            page = input.page;
            group = column({new Text(page.isEmpty() ? "Other inputs" : page, "heading")}, tight + 2);
            m_groups->addWidget(card(group));
        }
        Field* field = m_fields.emplace_back(new Field(input.name, input.label, input.description, input.choices));
        field->setPlaceholder(m_form.placeholder(input));
        field->setText(m_form.text(input.name));
        field->onEdit([this, name = input.name](const QString& text) { m_form.setText(name, text); });
        group->addWidget(field);
    }
    if (m_fields.isEmpty()) {
        m_groups->addWidget(new Text("Reading the module…", "muted"));
    }
    m_scriptBar->setVisible(!m_fields.isEmpty() && m_form.basics().script.isEmpty());
    showProblems();
}

void WizardInputsStep::showProblems()
{
    for (Field* field : std::as_const(m_fields)) {
        field->setProblem(m_form.problem(field->name()));
    }
    m_problem->put(m_form.problem(""));
    m_script->put(m_showScript->isChecked() && m_form.basics().script.isEmpty() ? m_form.script().trimmed() : QString());
}

void WizardInputsStep::exportScript()
{
    const QString path = QFileDialog::getSaveFileName(this, "Export the script", "main.tf", "OpenTofu (*.tf)");
    const auto write = [path, script = m_form.script()] {
        writeFile(path, script.toUtf8());
        return true;
    };
    if (!path.isEmpty()) {
        inBackground(
            this, write, [](bool) {}, [this](const Error& error) { m_problem->put(error.text()); });
    }
}

} // namespace hpcdeck
