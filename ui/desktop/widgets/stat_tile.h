#pragma once

#include "ui/desktop/widgets/parts.h"

#include <QDateTime>

namespace hpcdeck::desktop {

// One figure, with a small chart of its last day.
class StatTile : public QFrame {
public:
    struct Series {
        tables::Tone tone = tables::Tone::Busy;
        QList<QPointF> points; // Seconds since the epoch, and the value.
    };

    explicit StatTile(const QString& title);
    void setFigure(const QString& figure, const QString& note);
    // The chart reaches at least up to `top`.
    void setSeries(const QList<Series>& series, double top);

private:
    void paintEvent(QPaintEvent* event) override;

    Text* m_figure;
    Text* m_note;
    QWidget* m_chart;
    QList<Series> m_series;
    double m_top = 1;
};

} // namespace hpcdeck::desktop
