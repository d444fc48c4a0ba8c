#pragma once

#include "ui/desktop/widgets/look.h"

#include <QWidget>

namespace hpcdeck::desktop {

// Counts over time, with axes, a legend, and the values under the pointer.
class Chart : public QWidget {
public:
    struct Series {
        QString name;
        tables::Tone tone = tables::Tone::Busy;
        Qt::PenStyle style = Qt::SolidLine; // So that colour is not the only sign.
        QList<QPointF> points;              // Seconds since the epoch, and the value.
    };

    // `unit` is what is counted, such as "CPUs".
    explicit Chart(const QString& unit);
    // All have their points at the same times. The axis reaches at least up to `top`.
    void setSeries(const QList<Series>& series, double top);

private:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    QSize sizeHint() const override { return {260, 170}; }

    void describe();
    QRectF plotArea() const;
    QPointF positionOf(const QPointF& point, const QRectF& area) const;
    // The point nearest to the pointer, or else the last.
    qsizetype pointInFocus() const;
    void paintAxes(QPainter& painter) const;
    void paintLine(QPainter& painter, const Series& series) const;
    void paintLegend(QPainter& painter) const;

    QString m_unit;
    QList<Series> m_series;
    double m_top = 1;
    double m_end = 0;
    double m_span = 1;
    std::optional<double> m_pointer;
};

} // namespace hpcdeck::desktop
