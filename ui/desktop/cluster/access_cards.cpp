#include "ui/desktop/cluster/access_cards.h"

#include "models/actions/access_tasks.h"
#include "models/details/credential_details.h"
#include "models/tasks/background.h"
#include "services/monitor/audit.h"

#include <QGridLayout>

namespace hpcdeck::desktop {

KeysCard::KeysCard(fleet::Fleet& fleet, const QString& name)
{
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(near);
    grid->setVerticalSpacing(tight);
    grid->setColumnMinimumWidth(1, 110);
    grid->setColumnStretch(2, 1);
    for (const cluster::Credential& key : cluster::allCredentials().mid(1)) {
        const int line = static_cast<int>(m_rows.size());
        const auto& [mark, standing] = m_rows.emplace_back(new Mark, new Text);
        standing->setObjectName(key.name + " standing");
        QPushButton* renew = button(
            "Renew…", [&fleet, name, what = key.name] { actions::renewCredential(fleet, name, what); });
        renew->setObjectName("Renew " + key.name);
        renew->setAccessibleName("Renew " + key.title);
        renew->setToolTip(key.effect);
        grid->addWidget(mark, line, 0);
        grid->addWidget(new Text(details::labelOf(key), "", false), line, 1);
        grid->addWidget(standing, line, 2);
        grid->addWidget(renew, line, 3);
    }
    QPushButton* all =
        button("Renew everything…", [&fleet, name] { actions::renewCredential(fleet, name, "all"); });
    all->setToolTip("Renews the password and these keys.");
    auto* use = new Text("A renewal replaces no node, and loses no job.", "muted", false);
    setLayout(column({card(column({row({new Text("Keys", "heading", false), use, Stretch(), all}), grid}))}));
}

void KeysCard::present(const Cluster& cluster)
{
    for (qsizetype line = 0; line < m_rows.size(); ++line) {
        const tables::Cell standing = details::standingOf(cluster::allCredentials()[line + 1], cluster);
        m_rows[line].first->setTone(standing.tone);
        m_rows[line].second->put(standing.text);
    }
}

AuditCard::AuditCard(fleet::Fleet& fleet, const QString& name)
    : m_verdict(
          new Text("An audit compares the accounts, keys, sudo rights and passwords of every node with what "
                   "was set.",
                   "muted")),
      m_findings(new FindingList)
{
    m_verdict->setObjectName("audit verdict");
    m_findings->setObjectName("audit findings");
    m_findings->hide();
    m_button = button("Audit", [this, &fleet, name] { audit(fleet.services(), name); });
    QHBoxLayout* heading = row({new Text("Who can get in?", "heading", false), Stretch(), m_button});
    setLayout(column({card(column({heading, m_verdict, m_findings}))}));
}

void AuditCard::audit(Services& services, const QString& name)
{
    const auto show = [this](const QString& verdict, const char* role, const QList<Finding>& findings) {
        m_verdict->put(verdict);
        setRole(m_verdict, "role", role);
        m_findings->setFindings(findings);
        m_button->setEnabled(true);
    };
    const auto work = [&services, name] {
        Progress unasked;
        return monitor::audit(services.store.cluster(name), services, unasked);
    };
    const auto done = [show](const QList<Finding>& findings) {
        show(monitor::verdictOfAudit(findings) + " Checked at " + QTime::currentTime().toString("HH:mm") +
                 '.',
             "", findings);
    };
    m_button->setEnabled(false);
    m_verdict->put("Logging in on every node…");
    tasks::inBackground(this, work, done, [show](const Error& error) { show(error.text(), "problem", {}); });
}

} // namespace hpcdeck::desktop
