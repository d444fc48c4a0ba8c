#pragma once

#include "models/details/live_log.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/log_view.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// One log across the whole page. It is followed while it is on screen.
class LogTab : public ClusterTab {
public:
    LogTab(fleet::Fleet& fleet, const QString& name);

    void present(const fleet::Summary& /*summary*/, const monitor::SharedView& /*view*/) override {}
    void reveal(const tables::Link& link) override;
    tables::Link location() const override { return {.key = m_log.log()}; }

private:
    void showEvent(QShowEvent* /*event*/) override { reveal(location()); }
    void hideEvent(QHideEvent* /*event*/) override { m_log.stop(); }
    void showLog();

    details::LiveLog m_log;
    Text* m_title;
    Mark* m_mark;
    Text* m_state;
    QPushButton* m_again;
    LogView* m_view;
};

} // namespace hpcdeck::desktop
