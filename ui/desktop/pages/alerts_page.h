#pragma once

#include "models/details/alert_details.h"
#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"
#include <QCheckBox>
#include <QTimer>

namespace hpcdeck::desktop {

// Whether a watch runs, where its alerts go, and what it has raised.
class AlertsPage : public QWidget {
public:
    explicit AlertsPage(fleet::Fleet& fleet);

private:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* /*event*/) override { m_clock.stop(); }
    QFrame* makeDestinations();
    void reload();
    void showStatus(const details::AlertStatus& status);

    fleet::Fleet& m_fleet;
    Mark* m_mark;
    Text* m_headline;
    Text* m_explanation;
    QCheckBox* m_service;
    FindingList* m_failures;
    Text* m_webhook;
    QPushButton* m_remove;
    TableView* m_history;
    QTimer m_clock;
};

} // namespace hpcdeck::desktop
