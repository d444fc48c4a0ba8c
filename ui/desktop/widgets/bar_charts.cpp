#include "ui/desktop/widgets/bar_charts.h"

#include "ui/desktop/widgets/look.h"

#include <QMouseEvent>
#include <QPainter>

namespace hpcdeck::desktop {
namespace {

QString captionOfBar(const details::Bars& chart, const details::Bars::Bar& bar)
{
    const QString part =
        chart.partName.isEmpty() ? QString() : ", " + chart.format(bar.part) + ' ' + chart.partName;
    return bar.label + ": " + chart.format(bar.value) + part;
}

} // namespace

BarCharts::BarCharts()
{
    setObjectName("charts");
    setAccessibleName("Charts");
    setMouseTracking(true);
    setFixedHeight(10 * fontMetrics().height());
    hide();
}

void BarCharts::setCharts(const QList<details::Bars>& charts)
{
    m_charts = charts;
    QStringList summaries;
    for (const details::Bars& chart : charts) {
        summaries << chart.title + ": " + chart.summary;
    }
    setAccessibleDescription(summaries.join(". "));
    setVisible(!charts.isEmpty());
    update();
}

void BarCharts::paintChart(QPainter& painter, const details::Bars& chart, const QRect& area) const
{
    const int line = fontMetrics().height();
    const double top = chart.top();
    const QString highest = top > 0 ? chart.format(top) : QString();
    const QRect plot =
        area.adjusted(fontMetrics().horizontalAdvance(highest) + near, 3 * line + tight, 0, -line - near);
    const double step = static_cast<double>(plot.width()) / static_cast<double>(chart.bars.size());
    const bool isPointedAt = m_pointer >= plot.left() && m_pointer <= plot.right();
    const auto focus =
        isPointedAt ? static_cast<qsizetype>((m_pointer.value_or(0) - plot.left()) / step) : -1;

    painter.setPen(lineColour());
    painter.drawLine(plot.topLeft(), plot.topRight());
    painter.drawLine(plot.left(), plot.bottom() + 1, plot.right(), plot.bottom() + 1);
    const QColor solid = colourOf(tables::Tone::Busy);
    const QColor pale = blend(solid, palette().base().color(), 0.65);
    for (qsizetype index = 0; index < chart.bars.size() && top > 0; ++index) {
        const details::Bars::Bar& bar = chart.bars[index];
        const double gap = step > 4 ? step / 5 : 0;
        const double height = bar.value > 0 ? std::max(bar.value / top * plot.height(), 1.0) : 0;
        QRectF shape(plot.left() + static_cast<double>(index) * step + gap / 2, plot.bottom() + 1 - height,
                     step - gap, height);
        painter.fillRect(shape, index == focus ? solid.darker(130) : solid);
        shape.setHeight(bar.part / top * plot.height());
        painter.fillRect(shape, pale);
    }
    if (!chart.partName.isEmpty()) {
        const int left = area.right() - fontMetrics().horizontalAdvance(chart.partName) - apart;
        painter.fillRect(left, area.top() + (line - near) / 2, near, near, pale);
    }

    painter.setPen(colourOf(tables::Tone::Muted));
    painter.drawText(QRect(area.left(), plot.top() - line / 2, area.width(), line), Qt::AlignLeft, highest);
    painter.drawText(area, Qt::AlignRight, chart.partName);
    const QRect below(plot.left(), plot.bottom() + tight, plot.width(), line);
    painter.drawText(below, Qt::AlignRight, chart.bars.last().label);
    if (fontMetrics().horizontalAdvance(chart.bars.first().label + chart.bars.last().label) + near <
        below.width()) {
        painter.drawText(below, Qt::AlignLeft, chart.bars.first().label);
    }

    painter.setPen(colourOf(tables::Tone::Plain));
    const QString caption = focus >= 0 ? captionOfBar(chart, chart.bars[focus]) : chart.summary;
    painter.drawText(area.adjusted(0, line + 2, 0, 0), Qt::AlignLeft,
                     fontMetrics().elidedText(caption, Qt::ElideRight, area.width()));
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    painter.setFont(bold);
    painter.drawText(area, Qt::AlignLeft, chart.title);
    painter.setFont(font());
}

void BarCharts::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const int each = (width() + margin) / static_cast<int>(std::max<qsizetype>(m_charts.size(), 1));
    int left = 0;
    for (const details::Bars& chart : std::as_const(m_charts)) {
        if (!chart.bars.isEmpty()) {
            paintChart(painter, chart, QRect(left, tight, each - margin, height() - tight));
        }
        left += each;
    }
}

void BarCharts::mouseMoveEvent(QMouseEvent* event)
{
    m_pointer = event->pos().x();
    update();
}

void BarCharts::leaveEvent(QEvent* /*event*/)
{
    m_pointer.reset();
    update();
}

} // namespace hpcdeck::desktop
