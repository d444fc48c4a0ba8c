#pragma once

#include "models/details/alert_details.h"
#include "ui/terminal/pages/table_page.h"
#include <QTimer>

namespace hpcdeck::terminal {

// Whether a watch runs and where its alerts go, above those that it has raised.
class AlertsPage : public TablePage {
public:
    explicit AlertsPage(Deck& deck);

    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    void refresh() override;

private:
    details::AlertStatus m_status;
    QTimer m_clock;
};

} // namespace hpcdeck::terminal
