#pragma once

#include <QStringList>

#include <functional>

namespace hpcdeck::details {

// A small chart with a bar for each stretch of time.
struct Bars {
    struct Bar {
        QString label;
        double value = 0;
        double part = 0; // Of the value, drawn apart.
    };

    QString title;
    QString summary;  // Of the whole period.
    QString partName; // Empty where the bars have no such part.
    QList<Bar> bars;
    std::function<QString(double)> format;

    double top() const
    {
        double most = 0;
        for (const Bar& bar : bars) {
            most = std::max(most, bar.value);
        }
        return most;
    }
};

} // namespace hpcdeck::details
