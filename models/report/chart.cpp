#include "models/report/chart.h"

#include <cmath>

namespace hpcdeck::report {
namespace {

constexpr double left = 56;
constexpr double right = 752;
constexpr double top = 8;
constexpr double bottom = 138;

// 1, 2 or 5 times a power of ten, for two to four lines.
double gridStepFor(double highest)
{
    const double least = std::max(highest / 4, 0.1);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least) {
            return factor * power;
        }
    }
    return 10 * power;
}

} // namespace

QString chartOfDays(const Report& report, const Measure& measure, const Measure* ceiling)
{
    const bool isTime = measure.unit == Measure::Unit::Seconds;
    const auto valueOf = [&](const Measure& of, const Figures& figures) {
        return of.of(figures).value_or(0) / (isTime ? 60 : 1);
    };
    double highest = 0;
    for (const Row& day : report.days) {
        highest = std::max({highest, valueOf(measure, day.now), valueOf(measure, day.before),
                            ceiling != nullptr ? valueOf(*ceiling, day.now) : 0});
    }
    const double step = gridStepFor(highest);
    const int steps = std::max(static_cast<int>(std::ceil(highest / step)), 1);
    const auto yOf = [&](double value) { return bottom - value / (step * steps) * (bottom - top); };
    const double slot = (right - left) / static_cast<double>(report.days.size());
    const auto bar = [&](const char* kind, double x, double inset, double value) {
        return QString(R"(<rect class="%1" x="%2" y="%3" width="%4" height="%5"/>)")
            .arg(kind)
            .arg(x + inset)
            .arg(yOf(value))
            .arg(slot - 2 * inset)
            .arg(bottom - yOf(value));
    };

    QString svg;
    QStringList lineBefore;
    const qsizetype labelEvery = report.days.size() / 11 + 1;
    for (qsizetype index = 0; index < report.days.size(); ++index) {
        const Row& day = report.days[index];
        const double x = left + slot * static_cast<double>(index);
        if (ceiling != nullptr) {
            svg += bar("ceiling", x, slot * 0.14, valueOf(*ceiling, day.now));
        }
        svg += bar("now", x, slot * 0.14, valueOf(measure, day.now));
        if (measure.of(day.before) && index * 86'400 < report.before.until - report.before.from) {
            lineBefore << QString("%1,%2").arg(x + slot / 2).arg(yOf(valueOf(measure, day.before)));
        }
        if (index % labelEvery == 0) {
            const QString label = QLocale::c().toString(QDate::fromString(day.name, Qt::ISODate), "MMM d");
            svg += QString(R"(<text x="%1" y="%2" text-anchor="middle">%3</text>)")
                       .arg(x + slot / 2)
                       .arg(bottom + 16)
                       .arg(label);
        }
    }
    QString grid;
    for (int line = 0; line <= steps; ++line) {
        const QString label = QLocale(QLocale::English).toString(step * line, 'f', step < 1 ? 1 : 0);
        grid +=
            QString(
                R"(<line x1="%1" x2="%2" y1="%3" y2="%3"/><text x="%4" y="%5" text-anchor="end">%6</text>)")
                .arg(left)
                .arg(right)
                .arg(yOf(step * line))
                .arg(left - 8)
                .arg(yOf(step * line) + 4)
                .arg(label);
    }
    return QString(R"(<svg viewBox="0 0 760 %1" role="img" aria-label="%2 by day">%3%4)"
                   R"(<polyline points="%5"/></svg>)")
        .arg(QString::number(bottom + 22), measure.title, grid, svg, lineBefore.join(' '));
}

} // namespace hpcdeck::report
