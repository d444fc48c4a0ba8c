#pragma once

#include "services/report/report.h"

namespace hpcdeck::report {

// One figure of a report's rows, as the page, the CSV and the JSON all have it.
struct Measure {
    enum class Unit { Count, Hours, Money, Seconds, Percent };

    QString name; // In the JSON.
    QString title;
    Unit unit = Unit::Count;
    std::function<std::optional<double>(const Figures&)> of;
    QString currency;

    // For a person: "1,204", "37%", "12 min", "1,204.50 EUR", or a dash.
    QString textOf(const Figures& figures) const;
    // Rounded, but never so far that a second is lost.
    QJsonValue valueOf(const Figures& figures) const;
};

// With one cost for each currency that the report has.
QList<Measure> measuresOf(const Report& report);
// In that order. Those of costs are all called "cost".
QList<Measure> measuresCalled(const QStringList& names, const Report& report);

} // namespace hpcdeck::report
