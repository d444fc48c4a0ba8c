#include "ui/desktop/cluster/credentials_tab.h"

#include "models/actions/access_tasks.h"
#include "models/actions/entry_tasks.h"
#include "models/actions/start_task.h"
#include "models/details/credential_details.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "services/credentials/people.h"
#include "ui/desktop/session/clipboard.h"
#include "ui/desktop/widgets/links.h"

#include <QClipboard>
#include <QGuiApplication>

namespace hpcdeck::desktop {

CredentialsTab::CredentialsTab(fleet::Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_none(new Text({}, "muted")), m_handover(new Text({}, "code")),
      m_policy(new Text({}, "code")), m_whose(new QComboBox), m_keys(new KeysCard(fleet, name)),
      m_audit(new AuditCard(fleet, name))
{
    const auto renew = [&fleet, name] { actions::renew(fleet, name, actions::Agreement::Given); };
    m_renew = button("Renew", renew, "primary");
    m_revoke = button("Renew and revoke…", [&fleet, name] { actions::renewAndRevoke(fleet, name); });
    m_renew->setToolTip(
        "Sets a new password, publishes it to Vault, and proves it by logging in. Jobs go on.");
    m_revoke->setToolTip("Also removes the user's SSH keys, and ends their logins.");
    m_consumer = makeCard("User", "Logs in by password, on the head only.", row({m_revoke, m_renew}));
    m_admin =
        makeCard("Admin", "Logs in by key on every node, with sudo.",
                 row({button("Open admin terminal", [this, name] { openShell(this, name, {"--admin"}); })}));
    m_renewModule = button("Renew the credentials", renew, "primary");
    m_renewModule->setToolTip("Raises the module's credentials_version, and applies it.");
    m_renewSecret = button("Renew a secret…", [&fleet, name] { actions::renewSecret(fleet, name); });
    m_outputs = makeCard("Secret outputs", "The outputs that the overview hides are kept here.", row({}));
    QHBoxLayout* own = row({m_none, m_renewModule, m_renewSecret});
    own->setStretch(0, 1);
    setLayout(column({scrolling(box(column(
        {own, m_outputs.frame, m_consumer.frame, m_admin.frame, m_keys, m_audit, makeHandover(), Stretch()},
        apart)))}));
}

CredentialsTab::EntryCard CredentialsTab::makeCard(const QString& title, const QString& use, QLayout* buttons)
{
    EntryCard made{nullptr, new Text({}, "code"), new Text("Asking Vault…")};
    made.reference->setObjectName(title + " reference");
    made.facts->setObjectName(title + " facts");
    QHBoxLayout* reference = row({made.reference, button("Copy reference", [text = made.reference] {
                                      QGuiApplication::clipboard()->setText(text->text());
                                  })});
    reference->setStretch(0, 1);
    made.frame = card(
        column({row({new Text(title, "heading", false), new Text(use, "muted", false), Stretch(), buttons}),
                reference, made.facts}));
    return made;
}

QFrame* CredentialsTab::makeHandover()
{
    m_handover->setObjectName("handover");
    m_whose->setObjectName("handover user");
    m_whose->setAccessibleName("Whose login");
    m_whose->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_whose, &QComboBox::activated, this, &CredentialsTab::loadHandover);
    m_policy->setObjectName("handover policy");
    m_policy->hide();
    const auto copying = [this](const QString& title, QString (*part)(const credentials::Handover&)) {
        return button(title, [this, part] { QGuiApplication::clipboard()->setText(part(m_handedOver)); });
    };
    QPushButton* login =
        copying("Copy ssh command", [](const credentials::Handover& all) { return all.command(); });
    QPushButton* details =
        copying("Copy details", [](const credentials::Handover& all) { return all.text(); });
    QPushButton* policy = button("Show the Vault policy", {}, "link");
    policy->setCheckable(true);
    connect(policy, &QPushButton::toggled, this,
            [this](bool isOn) { m_policy->put(isOn ? m_handedOver.policy.trimmed() : QString()); });
    QPushButton* token =
        button("Copy wrapping token", [this] { give(credentials::HandoverSecret::WrappingToken); });
    QPushButton* password = button("Copy password…", [this] { give(credentials::HandoverSecret::Password); });
    return m_handoverCard =
               card(column({row({new Text("Hand over", "heading", false), m_whose, Stretch(), policy}),
                            m_handover, m_policy, row({login, details, token, password, Stretch()})}));
}

void CredentialsTab::give(credentials::HandoverSecret which)
{
    actions::handOverSecret(fleet(), name(), m_whose->currentData().toString(), which, [](Secret secret) {
        QMetaObject::invokeMethod(qApp, [held = std::make_shared<Secret>(std::move(secret))] {
            copySecret(std::move(*held), credentials::clipboardLife);
        });
    });
}

void CredentialsTab::present(const fleet::Summary& summary, const monitor::SharedView& /*view*/)
{
    const Cluster& cluster = summary.cluster;
    m_consumer.frame->setVisible(!cluster.credentialsRef.isEmpty());
    m_admin.frame->setVisible(summary.can(cluster::Ability::LogInAsAdmin));
    m_handoverCard->setVisible(summary.can(cluster::Ability::HandOver));
    m_audit->setVisible(summary.can(cluster::Ability::LogInAsAdmin));
    m_keys->setVisible(summary.can(cluster::Ability::ManageAccess));
    m_keys->present(cluster);
    const bool provesRenewal = summary.can(cluster::Ability::ProveRenewal);
    m_renew->setVisible(provesRenewal);
    m_revoke->setVisible(provesRenewal);
    m_renewModule->setVisible(summary.can(cluster::Ability::Renew) && !provesRenewal);
    m_renewSecret->setVisible(summary.can(cluster::Ability::RenewSecrets));
    if (!cluster.credentialsRef.isEmpty()) {
        m_none->put({});
    } else if (summary.can(cluster::Ability::LogIn)) {
        m_none->put("hpcdeck reaches this cluster with your own SSH login.");
    } else {
        m_none->put("Its credentials are its module's own.");
    }
    m_outputs.frame->setVisible(!cluster.deployment.secretOutputs.isEmpty());
    if ((cluster.credentialsRef.isEmpty() && cluster.deployment.secretOutputs.isEmpty()) ||
        (!m_fresh.hasExpired() && m_stamp == details::stampOfCredentials(cluster))) {
        return;
    }
    m_fresh.setRemainingTime(std::chrono::seconds(15));
    m_stamp = details::stampOfCredentials(cluster);
    load(cluster, cluster.credentialsRef, m_consumer);
    load(cluster, cluster.adminRef, m_admin);
    load(cluster, cluster.deployment.secretOutputs, m_outputs);
    if (!cluster.credentialsRef.isEmpty() || !cluster.deployment.logins.isEmpty()) {
        offerUsersOf(cluster);
        loadHandover();
    }
}

void CredentialsTab::offerUsersOf(const Cluster& cluster)
{
    const QVariant chosen = m_whose->currentData();
    m_whose->clear();
    for (const store::Login& login : cluster.deployment.logins) {
        m_whose->addItem(login.name, login.name);
    }
    if (cluster.deployment.logins.isEmpty()) {
        m_whose->addItem(cluster.access.user, QString());
    }
    for (const QString& user : cluster.deployment.users.keys()) {
        m_whose->addItem(user, user);
    }
    m_whose->setCurrentIndex(std::max(m_whose->findData(chosen), 0));
    m_whose->setVisible(m_whose->count() > 1);
}

void CredentialsTab::loadHandover()
{
    tasks::inBackground(
        this,
        [&services = fleet().services(), cluster = name(), user = m_whose->currentData().toString()] {
            return credentials::handoverOf(credentials::asSeenBy(user, services.store.cluster(cluster)),
                                           services);
        },
        [this](const credentials::Handover& handover) {
            m_handedOver = handover;
            m_handover->put(handover.summary());
            m_policy->put(m_policy->text().isEmpty() ? QString() : handover.policy.trimmed());
        },
        [this](const Error& error) { m_handover->put(error.text()); });
}

void CredentialsTab::load(const Cluster& cluster, const QString& path, const EntryCard& card)
{
    if (path.isEmpty()) {
        return;
    }
    card.reference->put(path);
    const auto show = [facts = card.facts, cluster](const vault::VaultEntry& entry) {
        facts->put(details::glanceAt(entry, cluster));
        setRole(facts, "role", entry.note().isEmpty() ? "" : "warning");
    };
    const auto fail = [facts = card.facts](const Error& error) {
        facts->put(error.text());
        setRole(facts, "role", "problem");
    };
    tasks::inBackground(
        this,
        [&services = fleet().services(), cluster, path] { return services.vault(cluster).describe(path); },
        show, fail);
}

} // namespace hpcdeck::desktop
