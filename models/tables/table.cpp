#include "models/tables/table.h"

#include "services/core/text.h"

namespace hpcdeck::tables {

Cell Cell::number(std::optional<qint64> value)
{
    return value ? Cell{QString::number(*value), static_cast<double>(*value)} : none();
}

Cell Cell::share(std::optional<qint64> used, std::optional<qint64> total)
{
    if (total.value_or(0) == 0) {
        return none();
    }
    const double fraction = static_cast<double>(used.value_or(0)) / static_cast<double>(*total);
    return {(used ? QString::number(*used) : "?") + " / " + QString::number(*total), fraction, Tone::Plain,
            fraction};
}

Cell Cell::time(const QDateTime& when)
{
    return when.isValid() ? Cell{localTime(when), static_cast<double>(when.toMSecsSinceEpoch())} : none();
}

} // namespace hpcdeck::tables
