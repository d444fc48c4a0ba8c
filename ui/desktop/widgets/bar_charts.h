#pragma once

#include "models/details/bars.h"

#include <QWidget>

namespace hpcdeck::desktop {

// Small charts side by side, each with the value under the pointer. It takes no room where there are none.
class BarCharts : public QWidget {
public:
    BarCharts();

    void setCharts(const QList<details::Bars>& charts);

private:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

    void paintChart(QPainter& painter, const details::Bars& chart, const QRect& area) const;

    QList<details::Bars> m_charts;
    std::optional<int> m_pointer;
};

} // namespace hpcdeck::desktop
