#pragma once

#include "models/details/timeline.h"

#include <QWidget>

namespace hpcdeck::desktop {

// Paints a timeline. It takes no room where that has no lane.
class TimelineView : public QWidget {
public:
    TimelineView();

    void setTimeline(details::Timeline timeline);

private:
    void paintEvent(QPaintEvent* event) override;
    int laneHeight() const;

    details::Timeline m_timeline;
};

} // namespace hpcdeck::desktop
