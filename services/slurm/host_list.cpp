#include "services/slurm/host_list.h"

#include "services/core/error.h"
#include "services/core/text.h"

#include <map>
#include <set>

namespace hpcdeck::slurm {
namespace {

constexpr qsizetype longestHostName = 255;
constexpr qsizetype mostDigits = 18;

Error badHostList(const QString& list, const QString& why)
{
    return Error::input('"' + list.left(80) + "\" is not a valid host list.", why,
                        "Write it like n[08-11,20],gpu1.");
}

Error tooManyHosts(const QString& list)
{
    return badHostList(list, "It names more than " + grouped(mostHostNames) + " hosts.");
}

bool isNumber(QStringView text)
{
    return !text.isEmpty() && text.size() <= mostDigits &&
           std::all_of(text.begin(), text.end(), [](QChar c) { return c >= u'0' && c <= u'9'; });
}

// The numbers that "08-11,20" stands for, with their zeros.
QStringList numbersIn(QStringView ranges, qsizetype room, const QString& list)
{
    QStringList numbers;
    for (const QStringView range : ranges.split(',')) {
        const qsizetype dash = range.indexOf('-');
        const QStringView first = dash < 0 ? range : range.first(dash);
        const QStringView last = range.sliced(dash + 1);
        if (!isNumber(first) || !isNumber(last) || first.toLongLong() > last.toLongLong()) {
            throw badHostList(list, '"' + range.left(40).toString() + "\" is not a number or rising range.");
        }
        if (last.toLongLong() - first.toLongLong() >= room - numbers.size()) {
            throw tooManyHosts(list);
        }
        for (qint64 number = first.toLongLong(), end = last.toLongLong(); number <= end; ++number) {
            numbers << QString::number(number).rightJustified(first.size(), '0');
        }
    }
    return numbers;
}

// Expands the item that starts at `at`, and moves past it.
QStringList expandItem(const QString& list, qsizetype& at, qsizetype room)
{
    QStringList names{QString()};
    while (at < list.size() && list[at] != ',' && !list[at].isSpace()) {
        QStringList pieces;
        if (list[at] == '[') {
            const qsizetype end = list.indexOf(']', at);
            if (end < 0) {
                throw badHostList(list, "A bracket is not closed.");
            }
            pieces = numbersIn(QStringView(list).sliced(at + 1, end - at - 1), room / names.size(), list);
            at = end + 1;
        } else {
            const qsizetype start = at;
            while (at < list.size() &&
                   (list[at].isLetterOrNumber() || QStringView(u"-_.").contains(list[at]))) {
                ++at;
            }
            if (at == start) {
                throw badHostList(list, "A host name cannot hold \"" + printable(list.mid(at, 1)) + "\".");
            }
            pieces << list.sliced(start, at - start);
        }
        if (names.last().size() + pieces.last().size() > longestHostName) {
            throw badHostList(list, QString("A name is longer than %1 characters.").arg(longestHostName));
        }
        QStringList longer;
        longer.reserve(names.size() * pieces.size());
        for (const QString& name : names) {
            for (const QString& piece : pieces) {
                longer << name + piece;
            }
        }
        names = longer;
    }
    return names;
}

} // namespace

QStringList expandHostList(const QString& list)
{
    QStringList names;
    for (qsizetype at = 0; at < list.size(); ++at) {
        if (list[at] != ',' && !list[at].isSpace()) {
            names << expandItem(list, at, mostHostNames - names.size());
        }
        if (names.size() > mostHostNames) {
            throw tooManyHosts(list);
        }
    }
    return names;
}

QStringList hostsIn(const QString& list)
{
    try {
        return expandHostList(list);
    } catch (const Error&) {
        return {};
    }
}

QString foldHostList(const QStringList& names)
{
    // By the text before a name's closing number: the numbers, each with its width. Slurm 22.05 takes no text
    // after a bracket, so gpu1-ib is not folded.
    std::map<QString, std::set<std::pair<qsizetype, qint64>>> families;
    QStringList items;
    for (const QString& name : names) {
        qsizetype start = name.size();
        while (start > 0 && isNumber(QStringView(name).sliced(start - 1))) {
            --start;
        }
        if (start == name.size()) {
            items << name;
        } else {
            families[name.first(start)].emplace(name.size() - start,
                                                QStringView(name).sliced(start).toLongLong());
        }
    }

    const auto written = [](qsizetype width, qint64 number) {
        return QString::number(number).rightJustified(width, '0');
    };
    for (const auto& [prefix, numbers] : families) {
        QStringList ranges;
        for (auto first = numbers.begin(); first != numbers.end();) {
            auto last = first;
            auto next = std::next(last);
            while (next != numbers.end() && next->second == last->second + 1 &&
                   written(first->first, next->second).size() == next->first) {
                last = next++;
            }
            ranges << written(first->first, first->second) +
                          (last == first ? QString() : '-' + written(last->first, last->second));
            first = next;
        }
        items << prefix + (numbers.size() == 1 ? ranges.first() : '[' + ranges.join(',') + ']');
    }
    items.removeDuplicates();
    std::sort(items.begin(), items.end(),
              [](const QString& a, const QString& b) { return compareNaturally(a, b) < 0; });
    return items.join(',');
}

QString briefHostList(const QStringList& names, qsizetype width)
{
    const QString list = foldHostList(names);
    const qsizetype cut = list.lastIndexOf(',', width);
    return list.size() <= width || cut < 0 ? list : list.first(cut) + ",...";
}

} // namespace hpcdeck::slurm
