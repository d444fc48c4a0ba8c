#include "ui/desktop/widgets/action_inputs.h"

namespace hpcdeck::desktop {

ActionInputs::ActionInputs() : m_fields(row({}))
{
    const auto go = [this] { finish(); };
    m_continue = button("Continue", go, "primary");
    QPushButton* cancel = button("Cancel", [this] { hide(); });
    QHBoxLayout* layout = row({m_fields, cancel, m_continue});
    layout->setStretch(0, 1);
    layout->setContentsMargins(apart, apart - tight, apart, apart - tight);
    setProperty("role", "notice");
    setLayout(layout);
    hide();
}

void ActionInputs::ask(const slurm::ActionSpec& spec, const QString& targets, Done done)
{
    clear(m_fields);
    m_editors.clear();
    m_done = std::move(done);
    const QList<slurm::ActionInput> inputs = spec.requiredInputs();
    if (inputs.isEmpty()) {
        finish();
        return;
    }

    for (const slurm::ActionInput& input : inputs) {
        auto* editor = new QLineEdit(m_last.value(input.name));
        editor->setObjectName(input.name);
        editor->setAccessibleName(input.label);
        editor->setPlaceholderText(input.help);
        editor->selectAll();
        connect(editor, &QLineEdit::returnPressed, m_continue, &QPushButton::click);
        connect(editor, &QLineEdit::textChanged, this, &ActionInputs::updateButton);
        m_fields->addWidget(new Text(input.label + " to " + spec.verb + ' ' + targets, "strong", false));
        m_fields->addWidget(editor, 1);
        m_editors[input.name] = editor;
    }
    updateButton();
    show();
    m_editors[inputs.first().name]->setFocus();
}

void ActionInputs::updateButton()
{
    const auto isEmpty = [](const QLineEdit* editor) { return editor->text().trimmed().isEmpty(); };
    m_continue->setEnabled(std::none_of(m_editors.cbegin(), m_editors.cend(), isEmpty));
}

void ActionInputs::finish()
{
    slurm::ActionValues values;
    for (auto it = m_editors.cbegin(); it != m_editors.cend(); ++it) {
        values[it.key()] = it.value()->text();
    }
    m_last.insert(values);
    hide();
    m_done(values);
}

} // namespace hpcdeck::desktop
