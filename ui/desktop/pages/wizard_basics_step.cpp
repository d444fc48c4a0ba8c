#include "ui/desktop/pages/wizard_basics_step.h"

#include "services/core/text.h"

#include <QButtonGroup>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>

namespace hpcdeck::desktop {

WizardBasicsStep::WizardBasicsStep(forms::ClusterForm& form, fleet::Fleet& fleet)
    : m_form(form), m_offers(new QGridLayout), m_choices(new QButtonGroup(this)),
      m_source(new Field("source", "Folder or git URL", {})),
      m_name(new Field("name", "Name", "The name that hpcdeck shows, and that commands take.")),
      m_script(new Field("script", "Deployment script",
                         "Your own script, or a folder with one, in place of the next step's inputs.")),
      m_accountRow(column({})),
      m_newAccount(new AccountEditor(fleet, button("Not now",
                                                   [this] {
                                                       m_form.setAccount(m_form.basics().account);
                                                       m_newAccountCard->hide();
                                                   }))),
      m_newAccountCard(card(column({new Text("New cloud account", "strong"), m_newAccount}))),
      m_problem(new Text({}, "problem"))
{
    m_offers->setSpacing(near);
    m_problem->setObjectName("offer problem");
    m_name->onEdit([this](const QString& text) { m_form.setName(text); });
    m_script->onEdit([this](const QString& text) { m_form.setScript(text); });
    m_script->setPlaceholder("optional");
    m_script->addBrowseButton();
    const auto add = [this] {
        if (!m_source->text().trimmed().isEmpty()) {
            m_form.addModule(m_source->text());
        }
    };
    m_source->setPlaceholder("URL//FOLDER?ref=REF");
    m_source->addBrowseButton(true);
    connect(m_source->line(), &QLineEdit::returnPressed, this, add);
    QHBoxLayout* own = row({m_source, button("Add to the catalog", add)});
    own->setStretch(0, 1);
    setLayout(column({card(column({m_name, m_accountRow, m_script})), m_newAccountCard, m_problem, m_offers,
                      card(column({new Text("Your own module", "strong"), own})), Stretch()},
                     near));
    m_newAccountCard->hide();
    connect(m_newAccount, &AccountEditor::finished, this, [this](const QString& name, bool works) {
        if (works) {
            m_name->setFocus();
            m_newAccountCard->hide();
            m_form.takeNewAccount(name);
        }
    });
    connect(&form, &forms::ClusterForm::rebuilt, this, &WizardBasicsStep::rebuild);
    connect(&form, &forms::ClusterForm::changed, this, &WizardBasicsStep::showProblems);
}

// A module that is not on this machine yet is fetched only by the button that says so.
QWidget* WizardBasicsStep::cardOf(const catalog::CatalogItem& offer)
{
    const auto choose = [this, key = offer.key()] { m_form.choose(key); };
    auto* summary = new Text(offer.summary(), "muted");
    if (offer.needsFetching) {
        QPushButton* fetch = button("Download and use", choose);
        fetch->setObjectName(offer.key());
        fetch->setAccessibleName("Download and use " + offer.title);
        fetch->setToolTip(printable(offer.source.text()).toHtmlEscaped());
        m_choices->addButton(fetch);
        return card(
            column({new Text(offer.title, "strong"), summary, Stretch(), row({fetch, Stretch()})}, tight));
    }
    auto* choice = new QRadioButton(printable(offer.title).replace('&', "&&"));
    choice->setObjectName(offer.key());
    m_choices->addButton(choice);
    connect(choice, &QRadioButton::clicked, this, choose);
    return card(column({choice, summary, Stretch()}, tight));
}

void WizardBasicsStep::showOffers()
{
    constexpr int across = 3;
    QStringList offered;
    for (const catalog::CatalogItem& offer : m_form.offers()) {
        offered << offer.key() + (offer.needsFetching ? " to fetch" : "");
    }
    if (std::exchange(m_shownOffers, offered) == offered) {
        return;
    }
    qDeleteAll(m_choices->buttons());
    clear(m_offers);
    for (const catalog::CatalogItem& offer : m_form.offers()) {
        const int index = static_cast<int>(m_choices->buttons().size());
        const bool isLast = index + 1 == m_form.offers().size();
        m_offers->addWidget(cardOf(offer), index / across, index % across, 1,
                            isLast ? across - index % across : 1);
        m_offers->setColumnStretch(index % across, 1);
    }
}

void WizardBasicsStep::rebuild()
{
    showOffers();
    const workflows::CreateRequest& basics = m_form.basics();
    for (QAbstractButton* choice : m_choices->buttons()) {
        choice->setChecked(choice->objectName() == m_form.offer());
        setRole(choice->parentWidget(), "role", choice->isChecked() ? "notice" : "card");
    }
    m_name->setText(basics.name);
    m_script->setText(basics.script);
    if (m_form.isLoaded()) {
        m_script->setVisible(m_form.takesScript());
    }
    showAccounts();
    showProblems();
}

void WizardBasicsStep::showAccounts()
{
    clear(m_accountRow);
    m_account = nullptr;
    if (m_form.clouds().isEmpty()) {
        m_newAccountCard->hide();
        return;
    }
    m_account = new Field("account", "Cloud account",
                          m_form.accounts().isEmpty()
                              ? "You have none yet. You can fill in the form first, and add one at the end."
                              : "Its secrets are in Vault.",
                          m_form.accounts().isEmpty() ? QStringList("") : m_form.accounts());
    m_account->setText(m_form.basics().account);
    m_account->onEdit([this](const QString& text) { m_form.setAccount(text); });
    m_account->addButton(button("Add…", [this] { askForAccount(); }));
    m_accountRow->addWidget(m_account);
}

void WizardBasicsStep::askForAccount()
{
    m_newAccount->startNew(m_form.clouds().first());
    m_newAccountCard->show();
    m_newAccount->setFocus();
}

void WizardBasicsStep::showProblems()
{
    // A name that has not been typed yet is not wrong.
    m_name->setProblem(m_name->text().isEmpty() ? QString() : m_form.problem("name"));
    m_script->setProblem(m_form.problem("script"));
    if (m_account != nullptr) {
        m_account->setProblem(m_form.problem("account"));
        if (m_form.lacksAccount() && !m_form.problem("account").isEmpty() && m_newAccountCard->isHidden()) {
            askForAccount();
        }
    }
    m_problem->put((m_form.problem("offer") + ' ' + m_form.problem("")).trimmed());
}

} // namespace hpcdeck::desktop
