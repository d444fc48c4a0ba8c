#pragma once

#include "models/details/job_text.h"
#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/detail_pane.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/timeline_view.h"

namespace hpcdeck::desktop {

// One job: its story and timeline, and below those its details beside its output.
class JobTab : public ClusterTab {
public:
    JobTab(fleet::Fleet& fleet, const QString& name);

    void present(const fleet::Summary& summary, const monitor::SharedView& view) override;
    void reveal(const tables::Link& link) override { m_job.open(link.key); }
    tables::Link location() const override { return {.key = m_job.key()}; }

private:
    void showJob();

    details::LiveJob m_job;
    details::JobText m_text;
    Mark* m_mark;
    Text* m_title;
    Text* m_state;
    Text* m_story;
    Text* m_caveats;
    TimelineView* m_timeline;
    DetailPane* m_pane;
    QWidget* m_body;
};

} // namespace hpcdeck::desktop
