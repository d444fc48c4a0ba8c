#include "models/tables/comparison.h"

#include "services/core/error.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/values.h"

#include <QRegularExpression>

namespace hpcdeck::tables {
namespace {

// As in Slurm, a bare size is in megabytes and a bare time in minutes.
std::optional<double> valueIn(const QString& text, Unit unit)
{
    static const QMap<Unit, QHash<QString, double>> factors{
        {Unit::Count, {{"", 1}}},
        {Unit::Megabytes, {{"", 1}, {"k", 1.0 / 1024}, {"m", 1}, {"g", 1024}, {"t", 1024 * 1024}}},
        {Unit::Seconds, {{"", 60}}}};
    static const QRegularExpression numberAndUnit(R"(\A(\d+(?:\.\d+)?)([a-z]*)\z)");
    static const QRegularExpression bytes(R"((?<=[kmgt])i?b\z)");

    const QString plain = unit == Unit::Megabytes ? text.toLower().remove(bytes) : text.toLower();
    const QRegularExpressionMatch match = numberAndUnit.match(plain);
    if (match.hasMatch() && factors[unit].contains(match.captured(2))) {
        return match.captured(1).toDouble() * factors[unit].value(match.captured(2));
    }
    if (unit == Unit::Seconds) {
        // The tables show MINUTES:SECONDS, as Slurm does.
        const std::optional<qint64> seconds = secondsInSpan(text);
        return seconds ? seconds : slurm::secondsIn(text);
    }
    return std::nullopt;
}

QString exampleOf(Unit unit)
{
    switch (unit) {
    case Unit::Megabytes: return "a size, such as 512M or 100G";
    case Unit::Seconds: return "a time, such as 90s, 30m, 2h, 3d or 1-12:00:00";
    default: return "a number";
    }
}

} // namespace

std::optional<Comparison> Comparison::in(const QString& word, const Table& table)
{
    static const QRegularExpression parts(R"(\A([A-Za-z]+)(>=|<=|!=|>|<|=)(.*)\z)");
    const QRegularExpressionMatch match = parts.match(word);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    Comparison comparison;
    comparison.m_amount = match.captured(1).toLower();
    comparison.m_sign = match.captured(2);
    const QString value = match.captured(3);

    const QMap<QString, Unit> units = table.amountUnits();
    if (!units.contains(comparison.m_amount)) {
        // Such as job=7 in a node's reason.
        if (comparison.m_sign == "=" || value.isEmpty() || !value[0].isDigit()) {
            return std::nullopt;
        }
        const QString known =
            units.isEmpty() ? QString() : "It can compare: " + units.keys().join(", ") + ". ";
        throw Error::input("This table cannot compare " + comparison.m_amount + '.', {},
                           didYouMean(comparison.m_amount, units.keys()) + known +
                               "To look for that text, put it in quotes.");
    }

    const Unit unit = units[comparison.m_amount];
    const std::optional<double> number = valueIn(value, unit);
    if (!number) {
        throw Error::input("The comparison " + word + " is incomplete or has a wrong unit.", {},
                           "Compare " + comparison.m_amount + " with " + exampleOf(unit) + '.');
    }
    comparison.m_value = *number;
    return comparison;
}

bool Comparison::holdsFor(const Table& table, int row) const
{
    const std::optional<double> own = table.amount(row, m_amount);
    if (!own) {
        return false;
    }
    if (*own == m_value) {
        return m_sign.endsWith('=') && m_sign != u"!=";
    }
    return m_sign == u"!=" || m_sign.startsWith(*own > m_value ? '>' : '<');
}

} // namespace hpcdeck::tables
