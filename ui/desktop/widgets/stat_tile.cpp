#include "ui/desktop/widgets/stat_tile.h"

#include "services/core/text.h"

#include <QPainter>
#include <QPainterPath>

namespace hpcdeck::desktop {

StatTile::StatTile(const QString& title)
    : m_figure(new Text("–", "figure", false)), m_note(new Text(" ", "muted", false)), m_chart(new QWidget)
{
    setProperty("role", "card");
    setAccessibleName(title);
    m_chart->setFixedHeight(64);
    m_chart->hide();
    m_note->setMinimumWidth(1);
    QVBoxLayout* layout = column({new Text(title, "muted"), m_figure, m_note, m_chart, Stretch()}, 2);
    layout->setContentsMargins(apart, apart - tight, apart, near);
    setLayout(layout);
}

void StatTile::setFigure(const QString& figure, const QString& note)
{
    m_figure->put(figure);
    m_note->put(note);
}

void StatTile::setSeries(const QList<Series>& series, double top)
{
    m_series = series;
    m_top = std::max(top, 1.0);
    for (const Series& one : series) {
        for (const QPointF& point : one.points) {
            m_top = std::max(m_top, point.y());
        }
    }
    m_chart->show();
    update();
}

void StatTile::paintEvent(QPaintEvent* event)
{
    QFrame::paintEvent(event);
    if (m_series.isEmpty() || m_series.first().points.isEmpty()) {
        return;
    }
    constexpr double shortestSpan = 600;
    constexpr double longestGap = 180;
    const QRectF area = QRectF(m_chart->geometry()).adjusted(0, near, 0, -apart);
    const double end = m_series.first().points.last().x();
    const double span = std::max(shortestSpan, end - m_series.first().points.first().x());
    QPainter painter(this);
    painter.setPen(lineColour());
    painter.drawLine(area.bottomLeft(), area.bottomRight());
    painter.setPen(colourOf(tables::Tone::Muted));
    painter.setFont(QFont(font().family(), 7));
    painter.drawText(m_chart->geometry(), Qt::AlignBottom | Qt::AlignLeft,
                     duration(static_cast<qint64>(span)) + " ago");
    painter.drawText(m_chart->geometry(), Qt::AlignBottom | Qt::AlignRight, "now");

    painter.setRenderHint(QPainter::Antialiasing);
    for (const Series& series : std::as_const(m_series)) {
        QPainterPath line;
        double last = 0;
        for (const QPointF& point : series.points) {
            const QPointF at(area.right() - (end - point.x()) / span * area.width(),
                             area.bottom() - point.y() / m_top * area.height());
            // While nobody watched, nothing is known.
            if (point.x() - last > longestGap) {
                line.moveTo(at);
            } else if (at.x() - line.currentPosition().x() >= 1 || &point == &series.points.last()) {
                line.lineTo(at);
            }
            last = point.x();
        }
        painter.strokePath(line, QPen(colourOf(series.tone), 1.6));
        painter.setPen(Qt::NoPen);
        painter.setBrush(colourOf(series.tone));
        painter.drawEllipse(line.currentPosition(), 2.5, 2.5);
    }
}

} // namespace hpcdeck::desktop
