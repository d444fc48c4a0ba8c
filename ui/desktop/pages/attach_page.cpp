#include "ui/desktop/pages/attach_page.h"

#include "models/live/errands.h"

#include <QRadioButton>

namespace hpcdeck {

AttachPage::AttachPage(Fleet& fleet) : FormPage(fleet), m_way(new QButtonGroup(this)), m_problem(new Text({}, "problem"))
{
    setObjectName("attach page");
    m_problem->setObjectName("form problem");
    QHBoxLayout* ways = row({}, apart);
    for (const auto& [title, text] :
         {std::pair{"By SSH", "Any Slurm cluster that ssh can reach. Your ssh_config, agent and jump hosts apply."},
          {"By Vault reference", "One that someone else deployed to the hpc contract."},
          {"Adopt a folder", "One that plain tofu deployed. hpcdeck can then change, renew and destroy it."}}) {
        auto* choice = new QRadioButton(title);
        m_way->addButton(choice, static_cast<int>(m_way->buttons().size()));
        ways->addWidget(card(column({choice, new Text(text, "muted"), Stretch()})), 1);
    }
    m_fields = {
        {new Field("name", "Name", "How the cluster is called in hpcdeck."), {ByHost, ByReference, ByFolder}},
        {new Field("host", "Host", "As you would give it to ssh: an alias, or me@login.example.org:22."), {ByHost}},
        {new Field("vault_ref", "Vault reference", "The consumer's entry, such as secret/ovh/prod/r42/simpl_user."), {ByReference}},
        {new Field("folder", "Folder", "Where tofu apply was run. Its state stays as it is."), {ByFolder}},
        {new Field("identity_file", "Key file", "Only where ssh would not find it."), {ByHost}},
        {new Field("ssh_config", "ssh_config file", "Only where it is not your usual one."), {ByHost}},
        {new Field("slurm_bin", "Slurm's folder", "Only where a login shell does not find scontrol."), {ByHost, ByReference}},
        {new Field("actions", "Actions", "How drain, cancel and the like are run.", {"direct", "sudo", "off"}), {ByHost, ByReference}}};
    QVBoxLayout* fields = column({});
    for (const auto& [field, shownFor] : std::as_const(m_fields)) {
        field->onEdit([this](const QString&) { updateButtons(); });
        if (field->name() == "folder" || field->name() == "identity_file" || field->name() == "ssh_config") {
            field->addBrowseButton(field->name() == "folder");
        }
        fields->addWidget(field);
    }
    addStep("Where it is", scrolling(box(column({ways, card(fields), m_problem, Stretch()}, apart))));
    connect(m_way, &QButtonGroup::idClicked, this, &AttachPage::showWay);
    m_way->button(ByHost)->setChecked(true);
}

void AttachPage::start()
{
    for (const auto& [field, shownFor] : std::as_const(m_fields)) {
        field->setText({});
        field->setProblem({});
    }
    m_problem->put({});
    begin("Attach a cluster", "Attach", "Log in");
    showWay();
}

void AttachPage::showWay()
{
    for (const auto& [field, shownFor] : std::as_const(m_fields)) {
        field->setVisible(shownFor.contains(m_way->checkedId()));
    }
    updateButtons();
}

QString AttachPage::value(const QString& name) const
{
    const auto found = std::find_if(m_fields.begin(), m_fields.end(), [&](const auto& entry) { return entry.first->name() == name; });
    return found->second.contains(m_way->checkedId()) ? found->first->text().trimmed() : QString();
}

bool AttachPage::canLeave(int /*step*/) const
{
    return !value("name").isEmpty() && !(value("host") + value("vault_ref") + value("folder")).isEmpty();
}

Task* AttachPage::submit()
{
    if (m_way->checkedId() == ByFolder) {
        return errands::adopt(fleet(), subject(), value("folder"));
    }
    return errands::attach(fleet(), {subject(),
                                     value("host"),
                                     0,
                                     value("identity_file"),
                                     value("ssh_config"),
                                     {},
                                     value("vault_ref"),
                                     {value("actions"), value("slurm_bin")}});
}

int AttachPage::showProblem(const Error& error)
{
    for (const auto& [field, shownFor] : std::as_const(m_fields)) {
        field->setProblem(field->name() == error.field() ? error.cause() + ' ' + error.advice() : QString());
    }
    m_problem->put(error.field().isEmpty() ? error.text() : QString());
    return 0;
}

} // namespace hpcdeck
