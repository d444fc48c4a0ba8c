#include "services/monitor/acknowledge.h"

#include "services/core/moment.h"
#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/monitor/checkup.h"
#include "services/monitor/outbox.h"
#include "services/monitor/subjects.h"
#include "services/slurm/health.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck::monitor {
namespace {

// A cluster stores a list of these for each kind.
struct StoredAcknowledgement {
    QStringList subjects; // None until one of 0.2.0 has been migrated.
    int severity = static_cast<int>(Severity::Critical);
    QDateTime until;
    QString note;
    QString by;

    void fields(auto& field)
    {
        field("subjects", subjects);
        field("severity", severity);
        field("until", until);
        field("note", note);
        field("by", by);
    }

    QString text() const
    {
        return "Acknowledged by " + by + " until " + zonedTime(until) + (note.isEmpty() ? "." : ": " + note);
    }
};

using Acknowledgements = QList<StoredAcknowledgement>;

// Those that have not ended.
Acknowledgements acknowledgementsOf(const Cluster& cluster, const QString& kind)
{
    const QJsonValue stored = cluster.preferences.acknowledged[kind];
    Acknowledgements all;
    for (const QJsonValue json : stored.isObject() ? QJsonArray{stored} : stored.toArray()) {
        fromJson(json, all.emplace_back());
    }
    const QDateTime now = QDateTime::currentDateTimeUtc();
    all.removeIf([&](const StoredAcknowledgement& one) { return one.until <= now; });
    return all;
}

void storeAcknowledgements(Cluster& cluster, const QString& kind, const Acknowledgements& all)
{
    QJsonArray list;
    for (const StoredAcknowledgement& one : all) {
        if (!one.subjects.isEmpty()) {
            list << toJson(one);
        }
    }
    cluster.preferences.acknowledged.insert(kind, list.isEmpty() ? QJsonValue::Undefined : QJsonValue(list));
}

Acknowledgements withoutSubjects(Acknowledgements all, const QStringList& subjects)
{
    const QSet<QString> leaving(subjects.begin(), subjects.end());
    for (StoredAcknowledgement& one : all) {
        one.subjects.removeIf([&](const QString& subject) { return leaving.contains(subject); });
    }
    return all;
}

QStringList withHostListsExpanded(const QStringList& words)
{
    QStringList subjects;
    for (const QString& word : words) {
        if (word.trimmed().isEmpty()) {
            throw Error::input("A subject is empty.", {},
                               "Name a node, or the partition or disk that the finding is about.");
        }
        const bool isList = word.contains('[') || word.contains(',');
        subjects << (isList ? slurm::expandHostList(word) : QStringList(word));
    }
    subjects.removeDuplicates();
    return subjects;
}

void takePresentSubjects(Acknowledgement& given, Services& services, Progress& progress)
{
    given.severity = Severity::Warning;
    for (const Finding& finding : checkUp(services.store.cluster(given.cluster), false, services, progress)) {
        if (finding.kind == given.kind) {
            given.subjects << subjectsOf(finding);
            given.severity = std::max(given.severity, finding.severity);
        }
    }
    // Only the watch knows that its own upkeep has failed.
    if (given.subjects.isEmpty() &&
        Outbox(services).stateOf(given.cluster).isOpen(given.kind, given.cluster)) {
        given.subjects << given.cluster;
    }
    if (given.subjects.isEmpty()) {
        throw Error::input(given.cluster + " has no finding of the kind " + given.kind + " now.",
                           "Nothing is acknowledged.",
                           "`hpcdeck health " + given.cluster +
                               " --json` has the kind of each. To acknowledge one beforehand, name its nodes "
                               "or its subject after the kind.");
    }
}

// Invalid where the journal does not say.
QDateTime timeOfAcknowledging(const QString& cluster, const QString& kind, const store::Journal& journal)
{
    for (const store::JournalEntry& entry : journal.entries(cluster)) {
        if (entry.operation == "acknowledge" && entry.detail.startsWith(kind + " until ")) {
            return entry.started;
        }
    }
    return {};
}

} // namespace

QString acknowledge(Acknowledgement given, Services& services, Progress& progress)
{
    constexpr qsizetype longestNote = 500;
    services.store.cluster(given.cluster);
    if (!given.kind.contains(QRegularExpression(R"(\A[a-z][a-z-]{0,39}\z)"))) {
        throw Error::input('"' + given.kind.left(60) + "\" is not a kind of finding.", {},
                           "`hpcdeck health " + given.cluster +
                               " --json` has the kind of each, such as drained.");
    }
    if (given.note.size() > longestNote) {
        throw Error::input("The note is too long.", {}, "Keep it to 500 characters.");
    }
    const QDateTime end = futureMoment(given.until.isEmpty() ? "7d" : given.until);
    given.subjects = withHostListsExpanded(given.subjects);
    if (given.subjects.isEmpty()) {
        takePresentSubjects(given, services, progress);
    }

    const StoredAcknowledgement added{given.subjects, static_cast<int>(given.severity), end,
                                      given.note.simplified(), paths::user().name};
    const auto save = [&](Cluster& stored) {
        const Acknowledgements others =
            withoutSubjects(acknowledgementsOf(stored, given.kind), given.subjects);
        storeAcknowledgements(stored, given.kind, others + Acknowledgements{added});
    };
    const QString scope = " for " + slurm::briefHostList(given.subjects) + " until " + zonedTime(end);
    const QString detail = given.kind + scope + (added.note.isEmpty() ? "" : ": " + added.note);
    services.journal.act({.cluster = given.cluster, .operation = "acknowledge", .detail = detail},
                         [&] { services.store.update(given.cluster, save); });
    return "The finding " + given.kind + " is acknowledged" + scope + '.';
}

void withdrawAcknowledgement(const QString& cluster, const QString& kind, const QStringList& subjects,
                             Services& services)
{
    const QStringList named = withHostListsExpanded(subjects);
    const auto covers = [&](const StoredAcknowledgement& one) {
        return named.isEmpty() || one.subjects.isEmpty() ||
               std::ranges::find_first_of(named, one.subjects) != named.end();
    };
    const QString scope = named.isEmpty() ? QString() : " for " + slurm::briefHostList(named);
    if (std::ranges::none_of(acknowledgementsOf(services.store.cluster(cluster), kind), covers)) {
        throw Error::input("No finding of the kind \"" + kind.left(60) + "\" is acknowledged" + scope +
                               " on " + cluster + '.',
                           {}, "`hpcdeck health " + cluster + "` marks those that are.");
    }
    const auto save = [&](Cluster& stored) {
        const Acknowledgements left = withoutSubjects(acknowledgementsOf(stored, kind), named);
        storeAcknowledgements(stored, kind, named.isEmpty() ? Acknowledgements() : left);
    };
    services.journal.act(
        {.cluster = cluster, .operation = "acknowledge", .detail = kind + " no longer" + scope},
        [&] { services.store.update(cluster, save); });
}

void applyAcknowledgements(QList<Finding>& findings, const Cluster& cluster)
{
    for (Finding finding : std::exchange(findings, {})) {
        finding.isStanding = true;
        finding.acknowledged.clear();
        std::optional<Finding> rest = finding;
        for (const StoredAcknowledgement& one : acknowledgementsOf(cluster, finding.kind)) {
            if (!rest || static_cast<int>(finding.severity) > one.severity) {
                continue;
            }
            const QSet<QString> subjects(one.subjects.begin(), one.subjects.end());
            const auto isCovered = [&](const QString& name) {
                return subjects.isEmpty() || subjects.contains(name);
            };
            if (std::optional<Finding> covered = partOf(*rest, isCovered)) {
                covered->acknowledged = one.text();
                findings << *covered;
            }
            rest = partOf(*rest, std::not_fn(isCovered));
        }
        if (rest) {
            findings << *rest;
        }
    }
    slurm::sortByUrgency(findings);
}

Cluster migrateAcknowledgements(const Cluster& cluster, const QList<Finding>& findings,
                                const slurm::Snapshot& snapshot, Services& services)
{
    Cluster migrated = cluster;
    for (const QString& kind : cluster.preferences.acknowledged.keys()) {
        if (!cluster.preferences.acknowledged[kind].isObject()) {
            continue;
        }
        QStringList subjects{cluster.name};
        for (const Finding& finding : findings) {
            subjects << (finding.kind == kind ? subjectsOf(finding) : QStringList());
        }
        const QDateTime given = timeOfAcknowledging(cluster.name, kind, services.journal);
        subjects.removeIf([&](const QString& name) {
            const slurm::Node* node = snapshot.node(name);
            return node != nullptr && given.isValid() && node->reasonAt.isValid() && node->reasonAt > given;
        });
        migrated = services.store.update(cluster.name, [&](Cluster& stored) {
            Acknowledgements all = acknowledgementsOf(stored, kind);
            if (all.size() == 1 && all.first().subjects.isEmpty()) {
                all.first().subjects = subjects;
            }
            storeAcknowledgements(stored, kind, all);
        });
    }
    return migrated;
}

} // namespace hpcdeck::monitor
