#pragma once

#include "services/workflows/handover.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/parts.h"

#include <QDeadlineTimer>

namespace hpcdeck {

// The cluster's Vault references, with their key names, versions and ages; renewal; and the handover.
class CredentialsTab : public ClusterTab {
public:
    CredentialsTab(Fleet& fleet, const QString& name);
    void present(const Summary& summary, const std::shared_ptr<const View>& view) override;

private:
    struct EntryCard {
        QFrame* frame = nullptr;
        Text* reference = nullptr;
        Text* facts = nullptr;
    };

    EntryCard makeCard(const QString& title, const QString& use, QLayout* buttons);
    QFrame* makeHandover();
    void load(const Cluster& cluster, const QString& path, const EntryCard& card);
    void give(Gift gift);

    QPushButton* m_renew;
    QPushButton* m_revoke;
    EntryCard m_consumer;
    EntryCard m_admin;
    EntryCard m_outputs;
    QPushButton* m_renewModule;
    Text* m_none;
    Text* m_handover;
    QFrame* m_handoverCard = nullptr;
    QDeadlineTimer m_fresh;
    QDateTime m_renewed;
};

} // namespace hpcdeck
