#include "models/details/question_details.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::details {
namespace {

QStringList titlesOf(const QList<Change>& changes, Change::Action action)
{
    QStringList titles;
    for (const Change& change : changes) {
        if (change.action == action) {
            titles << change.title;
        }
    }
    return titles;
}

// A machine or a disk, as far as its address tells. Its loss means more than that of a key or a rule.
bool holdsData(const Change& change)
{
    static const QRegularExpression sign(
        R"((instance|volume|disk|storage)\w*\.[^.]+$|\.(head|compute)(\[|$))");
    return change.address.contains(sign);
}

// "a, b and c".
QString listed(QStringList parts)
{
    const QString last = parts.takeLast();
    return parts.isEmpty() ? last : parts.join(", ") + " and " + last;
}

QString firstFew(const QStringList& titles)
{
    constexpr qsizetype mostNamed = 4;
    if (titles.size() <= mostNamed) {
        return listed(titles);
    }
    return listed(titles.first(mostNamed - 1) << grouped(titles.size() - mostNamed + 1) + " more");
}

} // namespace

QString verbOf(const Question& question)
{
    if (question.kind == Question::Kind::Secret) {
        return "Log in";
    }
    if (question.kind == Question::Kind::Form && question.verb.isEmpty()) {
        return "Review";
    }
    return question.verb.isEmpty() ? question.title.section(' ', 0, 0) : question.verb;
}

QString refusalOf(const Question& question)
{
    return verbOf(question).startsWith("Cancel") ? "Do nothing" : "Cancel";
}

QString outlineOf(const Question& question)
{
    using Action = Change::Action;
    QStringList deeds;
    for (const Action action : {Action::Add, Action::Change, Action::Replace, Action::Destroy}) {
        if (const qsizetype count = titlesOf(question.changes, action).size(); count > 0) {
            const QString amount = deeds.isEmpty() ? counted(count, "resource") : grouped(count);
            deeds << Change{.action = action}.verb() + "s " + amount;
        }
    }
    if (deeds.isEmpty()) {
        return question.detail;
    }
    return ("This plan " + listed(deeds) + ". " + question.detail).trimmed();
}

QStringList lossesOf(const Question& question)
{
    const QList<Change> ordered = gravestFirst(question.changes);
    QStringList losses = question.warnings;
    for (const auto& [action, label] : {std::pair{Change::Action::Destroy, "Destroyed: "},
                                        {Change::Action::Replace, "Destroyed and made again: "}}) {
        if (const QStringList titles = titlesOf(ordered, action); !titles.isEmpty()) {
            losses << label + firstFew(titles) + '.';
        }
    }
    return losses;
}

QString lossesTitleOf(const Question& question)
{
    const bool removes = lossesOf(question).size() > question.warnings.size();
    return removes ? "What will be lost" : "Before you go on";
}

QList<Change> gravestFirst(QList<Change> changes)
{
    std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
        return std::pair(a.action, holdsData(a)) > std::pair(b.action, holdsData(b));
    });
    return changes;
}

QString keysOf(const Question& question)
{
    QStringList keys;
    if (question.kind != Question::Kind::Choice) {
        keys << "[y] " + verbOf(question);
    }
    for (const Choice& choice : question.choices) {
        keys << '[' + choice.key + "] " + choice.title;
    }
    return keys.join(", ") + ", [n] " + refusalOf(question);
}

} // namespace hpcdeck::details
