#pragma once

#include "services/credentials/handover.h"
#include "ui/desktop/cluster/access_cards.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/parts.h"

#include <QComboBox>
#include <QDeadlineTimer>

namespace hpcdeck::desktop {

// The cluster's Vault references, with their key names, versions and ages; renewal; and the handover.
class CredentialsTab : public ClusterTab {
public:
    CredentialsTab(fleet::Fleet& fleet, const QString& name);
    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;

private:
    struct EntryCard {
        QFrame* frame = nullptr;
        Text* reference = nullptr;
        Text* facts = nullptr;
    };

    EntryCard makeCard(const QString& title, const QString& use, QLayout* buttons);
    QFrame* makeHandover();
    void load(const Cluster& cluster, const QString& path, const EntryCard& card);
    void offerUsersOf(const Cluster& cluster);
    void loadHandover();
    void give(credentials::HandoverSecret which);

    QPushButton* m_renew;
    QPushButton* m_revoke;
    EntryCard m_consumer;
    EntryCard m_admin;
    EntryCard m_outputs;
    QPushButton* m_renewModule;
    QPushButton* m_renewSecret;
    Text* m_none;
    Text* m_handover;
    Text* m_policy;
    credentials::Handover m_handedOver;
    QComboBox* m_whose;
    KeysCard* m_keys;
    AuditCard* m_audit;
    QFrame* m_handoverCard = nullptr;
    QDeadlineTimer m_fresh;
    QString m_stamp;
};

} // namespace hpcdeck::desktop
