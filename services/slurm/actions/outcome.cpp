#include "services/slurm/actions/outcome.h"

#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <map>

namespace hpcdeck::slurm {
namespace {

using Result = Outcome::Result;

QString briefList(QStringList names, const QString& noun)
{
    constexpr qsizetype mostNames = 10;
    if (noun == u"node") {
        return briefHostList(names, 200);
    }
    std::sort(names.begin(), names.end(),
              [](const QString& a, const QString& b) { return compareNaturally(a, b) < 0; });
    const qsizetype more = names.size() - mostNames;
    return names.mid(0, mostNames).join(", ") + (more > 0 ? " and " + grouped(more) + " more" : QString());
}

QString verbOf(Result result, qsizetype count, bool wasRefused)
{
    switch (result) {
    case Result::Changed: return "changed";
    case Result::AlreadySo: return count == 1 ? "was already so" : "were already so";
    case Result::Unchanged: return "did not change";
    case Result::LeftAlone:
        return count == 1 ? "has changed since, and was left" : "have changed since, and were left";
    case Result::Unseen: break;
    }
    return wasRefused ? "cannot be found"
                      : "cannot be checked, as Slurm does not show " + QString(count == 1 ? "it" : "them");
}

} // namespace

QString nameOf(Result result)
{
    static const QStringList names{"changed", "already", "unchanged", "unseen", "left"};
    return names[static_cast<int>(result)];
}

Result resultOf(bool wasSo, bool isSo)
{
    if (!isSo) {
        return Result::Unchanged;
    }
    return wasSo ? Result::AlreadySo : Result::Changed;
}

QString Report::text() const
{
    std::map<std::pair<Result, QString>, QStringList> groups;
    for (const Outcome& outcome : outcomes) {
        groups[{outcome.result, outcome.state}] << outcome.target;
    }
    QStringList sentences;
    for (const auto& [group, names] : groups) {
        const auto& [result, state] = group;
        sentences << counted(names.size(), noun) + ' ' + verbOf(result, names.size(), refusal.has_value()) +
                         ": " + briefList(names, noun) + (state.isEmpty() ? QString() : " (" + state + ')') +
                         '.';
    }
    return sentences.join(' ');
}

std::optional<Error> Report::failure() const
{
    const auto hasFailed = [this](const Outcome& outcome) {
        return outcome.result == Result::Unchanged || (outcome.result == Result::Unseen && refusal);
    };
    const qsizetype failed = std::count_if(outcomes.begin(), outcomes.end(), hasFailed);
    if (failed == 0) {
        return std::nullopt;
    }
    const QString what = title + (failed < outcomes.size() ? ": partly done." : ": not done.");
    if (!refusal) {
        return Error(what, text(), "The action has no effect in that state.");
    }
    const auto count = [this](Result result) {
        return std::count_if(outcomes.begin(), outcomes.end(),
                             [&](const Outcome& one) { return one.result == result; });
    };
    // Slurm has done the rest, so its complaint is only about those that it does not have.
    if (count(Result::Unchanged) == 0 && count(Result::Changed) > 0) {
        return Error(what, text(), "`hpcdeck " + noun + "s` lists those that Slurm has.");
    }
    return Error(what, text() + "\nThe cluster said: " + refusal->why(), refusal->advice());
}

} // namespace hpcdeck::slurm
