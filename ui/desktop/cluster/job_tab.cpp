#include "ui/desktop/cluster/job_tab.h"

#include "services/core/text.h"
#include "ui/desktop/cluster/job_text_pane.h"
#include "ui/desktop/session/layout.h"

#include <QSplitter>

namespace hpcdeck::desktop {

JobTab::JobTab(fleet::Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_job(fleet, name), m_text(m_job, fleet, name), m_mark(new Mark),
      m_title(new Text({}, "strong", false)), m_state(new Text({}, "", false)), m_story(new Text),
      m_caveats(new Text({}, "muted")), m_timeline(new TimelineView), m_pane(new DetailPane("job page"))
{
    m_title->setObjectName("job title");
    m_story->setObjectName("job story");
    m_caveats->setObjectName("job caveats");
    m_pane->setMinimumWidth(260);

    auto* split = new QSplitter;
    split->addWidget(m_pane);
    split->addWidget(new JobTextPane(m_text));
    setFocusProxy(split->widget(1));
    split->setSizes({420, 580});
    split->setHandleWidth(near);
    rememberSplitter(split, "job page");
    m_body = split;

    QVBoxLayout* layout =
        column({row({m_title, m_mark, m_state, Stretch()}), m_story, m_caveats, m_timeline});
    layout->addWidget(split, 1000);
    layout->addStretch(1);
    setLayout(layout);
    connect(&m_job, &details::LiveJob::changed, this, &JobTab::showJob);
}

void JobTab::present(const fleet::Summary& /*summary*/, const monitor::SharedView& /*view*/)
{
    m_job.refresh();
    m_text.refresh();
}

void JobTab::showJob()
{
    const details::JobDetails& job = m_job.details();
    const bool isKnown = m_job.jobRecord() != nullptr;
    m_title->putVerbatim(printable(job.title.left(120)));
    m_mark->setTone(job.state.tone);
    m_mark->setVisible(isKnown);
    m_state->put(job.state.text);
    m_story->put(job.story);
    m_caveats->put((job.hints + job.caveats).join('\n'));
    m_timeline->setTimeline(job.timeline);
    m_pane->setDetails({}, job.sections);
    const bool wasHidden = m_body->isHidden();
    m_body->setVisible(isKnown);
    if (wasHidden && isKnown && isVisible()) {
        setFocus();
    }
}

} // namespace hpcdeck::desktop
