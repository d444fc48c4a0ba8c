#include "ui/desktop/widgets/action_inputs.h"

namespace hpcdeck::desktop {

ActionInputs::ActionInputs() : m_title(new Text({}, "strong")), m_fields(new QGridLayout)
{
    const auto go = [this] { finish(); };
    m_continue = button("Continue", go, "primary");
    QPushButton* cancel = button("Cancel", [this] { hide(); });
    m_fields->setSpacing(near);
    QHBoxLayout* line = row({m_fields, column({Stretch(), row({cancel, m_continue})}, 0)});
    line->setStretch(0, 1);
    QVBoxLayout* layout = column({m_title, line});
    layout->setContentsMargins(apart, apart - tight, apart, apart - tight);
    setProperty("role", "notice");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    setLayout(layout);
    hide();
}

// Two on a line.
QLineEdit* ActionInputs::addEditor(const slurm::ActionInput& input, const QString& label, int place)
{
    auto* editor = new QLineEdit(input.required ? m_last.value(input.name) : QString());
    editor->setObjectName(input.name);
    editor->setAccessibleName(input.label);
    editor->setPlaceholderText(input.help);
    editor->setToolTip(input.help);
    editor->selectAll();
    connect(editor, &QLineEdit::returnPressed, m_continue, &QPushButton::click);
    connect(editor, &QLineEdit::textChanged, this, &ActionInputs::updateButton);
    auto* text = new Text(label, label == input.label ? "" : "strong", false);
    m_fields->addWidget(text, place / 2, place % 2 * 2);
    m_fields->addWidget(editor, place / 2, place % 2 * 2 + 1);
    m_fields->setColumnStretch(place % 2 * 2 + 1, 1);
    return editor;
}

void ActionInputs::ask(const slurm::ActionSpec& spec, const QString& targets, Done done)
{
    clear(m_fields);
    m_fields->setColumnStretch(3, 0);
    m_editors.clear();
    m_required.clear();
    m_done = std::move(done);
    const QList<slurm::ActionInput> inputs = spec.askedInputs();
    if (inputs.isEmpty()) {
        finish();
        return;
    }
    const bool isOne = inputs.size() == 1;
    const QString note =
        spec.takesAssignments && !spec.makesTarget ? ". What you leave empty stays as it is." : "";
    m_title->put(isOne ? QString() : spec.label() + ' ' + targets + note);
    for (const slurm::ActionInput& input : inputs) {
        const QString label = isOne ? input.label + " to " + spec.verb + ' ' + targets : input.label;
        QLineEdit* editor = addEditor(input, label, static_cast<int>(m_editors.size()));
        m_editors[input.name] = editor;
        if (input.required) {
            m_required << editor;
        }
    }
    updateButton();
    show();
    m_editors[inputs.first().name]->setFocus();
}

void ActionInputs::updateButton()
{
    const auto isEmpty = [](const QLineEdit* editor) { return editor->text().trimmed().isEmpty(); };
    m_continue->setEnabled(std::none_of(m_required.cbegin(), m_required.cend(), isEmpty));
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
