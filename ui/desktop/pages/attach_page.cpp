#include "ui/desktop/pages/attach_page.h"

#include <QRadioButton>

namespace hpcdeck::desktop {

AttachPage::AttachPage(fleet::Fleet& fleet)
    : FormPage(fleet), m_way(new QButtonGroup(this)), m_problem(new Text({}, "problem"))
{
    setObjectName("attach page");
    m_problem->setObjectName("form problem");
    QHBoxLayout* ways = row({}, apart);
    for (const auto& [title, text] : forms::AttachForm::ways()) {
        auto* choice = new QRadioButton(title);
        m_way->addButton(choice, static_cast<int>(m_way->buttons().size()));
        ways->addWidget(card(column({choice, new Text(text, "muted"), Stretch()})), 1);
    }
    QVBoxLayout* fields = column({});
    for (const forms::FormRow& asked : forms::AttachForm::allRows()) {
        Field* field = m_fields.emplace_back(new Field(asked.id, asked.label, asked.help, asked.choices));
        field->onEdit([this, id = asked.id](const QString& text) {
            m_form.texts[id] = text;
            updateButtons();
        });
        if (field->name() == "folder" || field->name() == "identity_file" || field->name() == "ssh_config") {
            field->addBrowseButton(field->name() == "folder");
        }
        fields->addWidget(field);
    }
    addStep("Where it is", scrolling(box(column({ways, card(fields), m_problem, Stretch()}, apart))));
    connect(m_way, &QButtonGroup::idClicked, this, &AttachPage::showWay);
    m_way->button(forms::AttachForm::ByHost)->setChecked(true);
}

void AttachPage::start()
{
    for (Field* field : std::as_const(m_fields)) {
        field->setProblem({});
    }
    m_form.texts.clear();
    m_problem->put({});
    begin("Attach a cluster", "Attach", "Log in");
    showWay();
}

void AttachPage::showWay()
{
    m_form.way = static_cast<forms::AttachForm::Way>(m_way->checkedId());
    const QList<forms::FormRow> rows = m_form.rows();
    for (Field* field : std::as_const(m_fields)) {
        const auto row = std::find_if(rows.begin(), rows.end(), [field](const forms::FormRow& other) {
            return other.id == field->name();
        });
        field->setVisible(row != rows.end());
        field->setText(row != rows.end() ? row->text : field->text());
    }
    updateButtons();
}

int AttachPage::showProblem(const Error& error)
{
    for (Field* field : std::as_const(m_fields)) {
        field->setProblem(field->name() == error.field() ? error.sentence() : QString());
    }
    m_problem->put(error.field().isEmpty() ? error.text() : QString());
    return 0;
}

} // namespace hpcdeck::desktop
