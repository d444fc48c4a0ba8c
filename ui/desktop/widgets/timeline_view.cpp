#include "ui/desktop/widgets/timeline_view.h"

#include "services/core/moment.h"
#include "services/core/text.h"
#include "ui/desktop/widgets/look.h"

#include <QPainter>

namespace hpcdeck::desktop {

TimelineView::TimelineView()
{
    setObjectName("timeline");
    setAccessibleName("Timeline");
    hide();
}

int TimelineView::laneHeight() const
{
    return fontMetrics().height() + tight;
}

void TimelineView::setTimeline(details::Timeline timeline)
{
    m_timeline = std::move(timeline);
    QStringList lanes;
    for (const details::Timeline::Lane& lane : std::as_const(m_timeline.lanes)) {
        lanes << lane.label.trimmed() + ", " + zonedTime(lane.start) + " to " + zonedTime(lane.end);
    }
    setAccessibleDescription(lanes.join(". "));
    setFixedHeight(static_cast<int>(lanes.size() + 1) * laneHeight() + tight);
    setVisible(!lanes.isEmpty());
    update();
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const int labels = std::min(width() / 4, 200);
    const QRectF plot(labels + near, 0, width() - labels - near - 1, height() - laneHeight() - tight);
    double free = plot.left();
    for (const double place : QList{0.0} + m_timeline.ticks(plot.width() > 700 ? 6 : 3)) {
        const double x = std::round(plot.left() + place * plot.width()) + 0.5;
        painter.setPen(lineColour());
        painter.drawLine(QPointF(x, 0), QPointF(x, plot.bottom() + tight));
        const QString label = m_timeline.labelAt(place);
        const double length = fontMetrics().horizontalAdvance(label);
        const double left = place == 0 ? x : std::min(x - length / 2, plot.right() - length);
        if (left >= free) {
            painter.setPen(colourOf(tables::Tone::Muted));
            painter.drawText(QPointF(left, plot.bottom() + tight + fontMetrics().ascent()), label);
            free = left + length + near;
        }
    }
    int top = 0;
    for (const details::Timeline::Lane& lane : std::as_const(m_timeline.lanes)) {
        painter.setPen(colourOf(lane.tone == tables::Tone::Muted ? lane.tone : tables::Tone::Plain));
        painter.drawText(QRect(near, top, labels - near, laneHeight()), Qt::AlignVCenter,
                         fontMetrics().elidedText(printable(lane.label), Qt::ElideRight, labels - near));
        const double from = m_timeline.placeOf(lane.start) * plot.width();
        const double length = std::max<double>(m_timeline.placeOf(lane.end) * plot.width() - from, tight);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colourOf(lane.tone));
        painter.drawRoundedRect(QRectF(plot.left() + std::min(from, plot.width() - length), top + tight,
                                       length, laneHeight() - near),
                                3, 3);
        top += laneHeight();
    }
}

} // namespace hpcdeck::desktop
