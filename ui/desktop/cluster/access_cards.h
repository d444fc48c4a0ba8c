#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// The admin's key, the host keys and the munge key: each with its age, and a button that renews it.
class KeysCard : public QWidget {
public:
    KeysCard(fleet::Fleet& fleet, const QString& name);

    void present(const Cluster& cluster);

private:
    QList<std::pair<Mark*, Text*>> m_rows;
};

// Who can get in, and what on the nodes differs from what was set. It logs in on every node, so it waits to
// be asked.
class AuditCard : public QWidget {
public:
    AuditCard(fleet::Fleet& fleet, const QString& name);

private:
    void audit(Services& services, const QString& name);

    Text* m_verdict;
    FindingList* m_findings;
    QPushButton* m_button = nullptr;
};

} // namespace hpcdeck::desktop
