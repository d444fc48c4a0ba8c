#include "ui/desktop/pages/account_editor.h"

#include "models/actions/start_task.h"
#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {
namespace {

Field* fieldFor(const forms::FormRow& row)
{
    auto* field = new Field(row.id, row.label, row.help, row.choices);
    field->setText(row.text);
    field->setPlaceholder(row.placeholder);
    if (row.kind == forms::FormRow::Kind::Secret) {
        field->line()->setEchoMode(QLineEdit::Password);
    }
    if (row.id == forms::AccountForm::fileId) {
        field->addBrowseButton();
    }
    return field;
}

} // namespace

AccountEditor::AccountEditor(fleet::Fleet& fleet, QPushButton* otherButton)
    : m_fleet(fleet), m_name(fieldFor(m_form.basicRows().at(0))), m_cloud(fieldFor(m_form.basicRows().at(1))),
      m_ofCloud(column({})), m_outcome(new Text)
{
    m_cloud->onEdit([this](const QString& cloud) {
        m_form.setText(forms::AccountForm::cloudId, cloud);
        showFieldsOfCloud();
    });
    QPushButton* saving = button(
        "Save and test", [this] { save(); }, "primary");
    setFocusProxy(m_name);
    setLayout(column({m_name, m_cloud, m_ofCloud, m_outcome, row({otherButton, Stretch(), saving})}));
    showFieldsOfCloud();
}

void AccountEditor::startNew(const QString& cloud)
{
    m_form = {};
    m_form.setText(forms::AccountForm::cloudId, cloud);
    showForm();
}

void AccountEditor::startChange(const QJsonObject& account)
{
    m_form = forms::AccountForm(account);
    showForm();
}

void AccountEditor::showForm()
{
    const QList<forms::FormRow> basics = m_form.basicRows();
    m_name->setText(basics[0].text);
    m_cloud->setText(basics[1].text);
    showFieldsOfCloud();
}

void AccountEditor::showFieldsOfCloud()
{
    m_cloud->setHelp(m_form.basicRows().at(1).help);
    clear(m_ofCloud);
    m_fields.clear();
    for (const forms::FormRow& row : m_form.cloudRows()) {
        m_fields << fieldFor(row);
        m_ofCloud->addWidget(m_fields.last());
    }
}

void AccountEditor::save()
{
    for (const Field* field : QList{m_name, m_cloud} + m_fields) {
        m_form.setText(field->name(), field->text());
    }
    tasks::Task* task = m_form.submit(m_fleet);
    task->isShownInPlace = true;
    m_outcome->put("Saving and testing the account…");
    setRole(m_outcome, "role", "muted");
    connect(task, &tasks::Task::finished, this, [this, task, name = m_form.name()] {
        const bool works = task->state() == tasks::Task::State::Done;
        m_outcome->put(works ? QString() : task->error().value().text());
        setRole(m_outcome, "role", "problem");
        if (works) {
            startNew(cloud());
        }
        Q_EMIT finished(name, works);
    });
}

} // namespace hpcdeck::desktop
