#include "ui/desktop/tasks/task_form.h"

#include "services/core/text.h"
#include "ui/desktop/tasks/pickers.h"
#include <QCheckBox>
#include <QComboBox>

namespace hpcdeck::desktop {

TaskForm::TaskForm(tasks::OpenForm& form)
    : m_form(&form), m_problem(new Text({}, "problem")), m_impact(new Text),
      m_warnings(new Text({}, "warning"))
{
    constexpr int labelWidth = 130;
    constexpr int impactWidth = 210;
    m_problem->setObjectName("form problem");
    m_impact->setObjectName("impact");
    m_warnings->setObjectName("impact warnings");

    QVBoxLayout* fields = column({m_problem});
    for (const FormField& field : form.fields()) {
        QWidget* editor = makeEditor(field);
        editor->setObjectName(field.name);
        editor->setAccessibleName(field.label);
        QHBoxLayout* controls = row({editor}, tight);
        auto* line = qobject_cast<QLineEdit*>(editor);
        if (QPushButton* picker = line != nullptr ? pickerFor(field, line) : nullptr) {
            controls->addWidget(picker);
        }
        auto* label = new Text(field.label);
        label->setFixedWidth(labelWidth);
        label->setAlignment(Qt::AlignTop);
        label->setContentsMargins(0, line != nullptr || field.kind == FormField::Kind::Choice ? tight + 2 : 0,
                                  0, 0);
        auto* note = new Text({}, "muted");
        note->setObjectName(field.name + " note");
        QHBoxLayout* whole = row({label});
        whole->addLayout(column({controls, note, Stretch()}, 2), 1);
        fields->addLayout(whole);
        m_lines << Line{field.name, field.help, editor, note};
    }
    fields->addStretch(1);

    QHBoxLayout* both = row({}, apart);
    both->addLayout(fields, 1);
    if (form.hasImpact()) {
        QFrame* impact =
            card(column({new Text("What will happen", "strong"), m_impact, m_warnings, Stretch()}), "aside");
        impact->setFixedWidth(impactWidth);
        both->addWidget(impact);
    } else {
        fields->addLayout(column({m_impact, m_warnings}));
    }
    setLayout(both);

    const auto isAtFault = [&form](const Line& line) { return !form.problem(line.name).isEmpty(); };
    const auto wrong = std::ranges::find_if(m_lines, isAtFault);
    setFocusProxy((wrong != m_lines.end() ? *wrong : m_lines.first()).editor);
    connect(&form, &tasks::OpenForm::changed, this, &TaskForm::present);
    present();
}

QWidget* TaskForm::makeEditor(const FormField& field)
{
    const auto set = [form = m_form, name = field.name](const QString& text) {
        if (form) {
            form->setText(name, text);
        }
    };
    if (field.kind == FormField::Kind::Switch) {
        auto* box = new QCheckBox;
        box->setChecked(!field.value.isEmpty());
        connect(box, &QCheckBox::toggled, this, [set](bool isOn) { set(isOn ? "true" : ""); });
        return box;
    }
    if (field.kind == FormField::Kind::Choice) {
        auto* choice = new QComboBox;
        for (const QString& text : field.choices) {
            choice->addItem(printable(text));
        }
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        choice->setCurrentIndex(static_cast<int>(field.choices.indexOf(field.value)));
        connect(choice, &QComboBox::currentIndexChanged, this,
                [set, field](int index) { set(field.choices[index]); });
        return choice;
    }
    auto* line = new QLineEdit;
    line->setMaxLength(1 << 20);
    line->setText(field.value);
    line->setPlaceholderText(field.example.isEmpty() ? QString() : "e.g. " + field.example);
    line->setEchoMode(field.isMasked() ? QLineEdit::Password : QLineEdit::Normal);
    connect(line, &QLineEdit::textChanged, this, set);
    connect(line, &QLineEdit::returnPressed, this, &TaskForm::submitted);
    return line;
}

void TaskForm::present()
{
    for (const Line& line : std::as_const(m_lines)) {
        const QString problem = m_form->problem(line.name);
        line.note->put(problem.isEmpty() ? line.help : problem);
        setRole(line.note, "role", problem.isEmpty() ? "muted" : "problem");
        setRole(line.editor, "wrong", !problem.isEmpty());
        line.editor->setAccessibleDescription(line.note->text());
    }
    const FormImpact& impact = m_form->impact();
    const bool isUnknown = m_form->hasImpact() && impact.sentences.isEmpty() && impact.warnings.isEmpty();
    m_problem->put(m_form->problem().left(1500));
    m_impact->put(isUnknown ? "Nothing changes until you send the form." : impact.sentences.join("\n\n"));
    m_warnings->put(impact.warnings.join("\n\n"));
}

} // namespace hpcdeck::desktop
