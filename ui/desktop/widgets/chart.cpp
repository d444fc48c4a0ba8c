#include "ui/desktop/widgets/chart.h"

#include "services/core/text.h"

#include <QDateTime>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

namespace hpcdeck::desktop {
namespace {

constexpr double shortestChartSpan = 600;
constexpr double longestChartGap = 180;

QString clockAt(double seconds, double span)
{
    return QDateTime::fromSecsSinceEpoch(static_cast<qint64>(seconds))
        .toString(span > 86'400 ? "ddd HH:mm" : "HH:mm");
}

} // namespace

Chart::Chart(const QString& unit) : m_unit(unit)
{
    setObjectName(unit + " chart");
    setAccessibleName(unit + " over time");
    setMouseTracking(true);
    setMinimumSize(150, 150);
}

void Chart::setSeries(const QList<Series>& series, double top)
{
    m_series = series;
    m_top = std::max(top, 2.0);
    for (const Series& one : series) {
        for (const QPointF& point : one.points) {
            m_top = std::max(m_top, point.y());
        }
    }
    // Even, so that the line in the middle is at a whole number.
    m_top = 2 * std::ceil(m_top / 2);
    const QList<QPointF>& points = series.first().points;
    m_end = points.last().x();
    m_span = std::max(shortestChartSpan, m_end - points.first().x());
    describe();
}

// For a screen reader, what the legend shows.
void Chart::describe()
{
    if (m_series.isEmpty()) {
        return;
    }
    const qsizetype focus = pointInFocus();
    QStringList values;
    for (const Series& series : std::as_const(m_series)) {
        values << grouped(qRound64(series.points[focus].y())) + ' ' + series.name;
    }
    setAccessibleDescription(values.join(", ") + " at " +
                             clockAt(m_series.first().points[focus].x(), m_span));
    update();
}

QRectF Chart::plotArea() const
{
    const int line = fontMetrics().height();
    const int labels = fontMetrics().horizontalAdvance(grouped(qRound64(m_top))) + near;
    return QRectF(rect()).adjusted(labels, 2 * line + apart, -tight, -line - tight);
}

QPointF Chart::positionOf(const QPointF& point, const QRectF& area) const
{
    return {area.right() - (m_end - point.x()) / m_span * area.width(),
            area.bottom() - point.y() / m_top * area.height()};
}

qsizetype Chart::pointInFocus() const
{
    const QList<QPointF>& points = m_series.first().points;
    if (!m_pointer) {
        return points.size() - 1;
    }
    const QRectF area = plotArea();
    const double time = m_end - (area.right() - *m_pointer) / area.width() * m_span;
    const auto isNearer = [time](const QPointF& a, const QPointF& b) {
        return std::abs(a.x() - time) < std::abs(b.x() - time);
    };
    return std::min_element(points.begin(), points.end(), isNearer) - points.begin();
}

void Chart::paintAxes(QPainter& painter) const
{
    const QRectF area = plotArea();
    const int line = fontMetrics().height();
    const QRectF below(area.left(), area.bottom() + tight, area.width(), line);
    for (const auto& [share, side] :
         {std::pair{0.0, Qt::AlignLeft}, {0.5, Qt::AlignHCenter}, {1.0, Qt::AlignRight}}) {
        const double y = std::round(area.bottom() - share * area.height());
        painter.setPen(lineColour());
        painter.drawLine(QLineF(area.left(), y, area.right(), y));
        painter.setPen(colourOf(tables::Tone::Muted));
        const QRectF beside(0, y - line / 2.0, area.left() - near + 2, line);
        painter.drawText(beside, Qt::AlignRight | Qt::AlignVCenter, grouped(qRound64(share * m_top)));
        painter.drawText(below, side, clockAt(m_end - (1 - share) * m_span, m_span));
    }
}

void Chart::paintLine(QPainter& painter, const Series& series) const
{
    const QRectF area = plotArea();
    QPainterPath line;
    double last = 0;
    std::optional<QPointF> peak; // The highest since the last point that was drawn.
    for (const QPointF& point : series.points) {
        const QPointF at = positionOf(point, area);
        // While nobody watched, nothing is known.
        const bool isAfterGap = point.x() - last > longestChartGap;
        const bool isDrawn =
            isAfterGap || at.x() - line.currentPosition().x() >= 1 || &point == &series.points.last();
        if (!isDrawn) {
            peak = !peak || at.y() < peak->y() ? at : peak;
        } else if (const std::optional<QPointF> between = std::exchange(peak, std::nullopt)) {
            line.lineTo(*between);
        }
        if (isDrawn) {
            isAfterGap ? line.moveTo(at) : line.lineTo(at);
        }
        last = point.x();
    }
    painter.strokePath(line, QPen(colourOf(series.tone), 1.6, series.style));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(series.tone));
    painter.drawEllipse(positionOf(series.points[pointInFocus()], area), 3, 3);
}

void Chart::paintLegend(QPainter& painter) const
{
    const qsizetype focus = pointInFocus();
    const int line = fontMetrics().height();
    painter.setPen(colourOf(tables::Tone::Muted));
    painter.drawText(rect(), Qt::AlignRight,
                     m_pointer ? "at " + clockAt(m_series.first().points[focus].x(), m_span) : "now");

    int left = 0;
    const int middle = line + tight + line / 2;
    for (const Series& series : m_series) {
        painter.setPen(QPen(colourOf(series.tone), 2, series.style));
        painter.drawLine(left + 1, middle, left + apart - tight, middle);
        const QString text = grouped(qRound64(series.points[focus].y())) + ' ' + series.name;
        painter.setPen(colourOf(tables::Tone::Plain));
        painter.drawText(QRect(left + apart, line + tight, width(), line), Qt::AlignVCenter, text);
        left += fontMetrics().horizontalAdvance(text) + margin;
    }

    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    painter.setFont(bold);
    painter.drawText(rect(), Qt::AlignLeft, m_unit);
}

void Chart::paintEvent(QPaintEvent* /*event*/)
{
    if (m_series.isEmpty()) {
        return;
    }
    QPainter painter(this);
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Series& series : std::as_const(m_series)) {
        paintLine(painter, series);
    }
    paintLegend(painter);
}

void Chart::mouseMoveEvent(QMouseEvent* event)
{
    m_pointer = event->position().x();
    describe();
}

void Chart::leaveEvent(QEvent* /*event*/)
{
    m_pointer.reset();
    describe();
}

} // namespace hpcdeck::desktop
