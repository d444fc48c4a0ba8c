#include "models/live/briefing.h"

#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/slurm/health.h"

#include <QCoreApplication>

namespace hpcdeck {

QList<Figure> figuresOf(const Snapshot& snapshot)
{
    const Usage& now = snapshot.usage;
    const auto shareOf = [](qint64 part, qint64 whole) {
        return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
    };
    const auto allocated = [&](const QString& title, qint64 part, qint64 whole) {
        return Figure{title,
                      whole == 0 ? QString("–") : QString("%1%").arg(part * 100 / whole),
                      {grouped(part) + " of " + grouped(whole)},
                      shareOf(part, whole)};
    };
    QMap<Condition, int> conditions;
    qsizetype good = 0;
    for (const Node& node : snapshot.nodes) {
        ++conditions[node.condition];
        good += node.isBad() ? 0 : 1;
    }
    QStringList parts;
    for (auto it = conditions.cbegin(); it != conditions.cend(); ++it) {
        parts << grouped(it.value()) + ' ' + nameOf(it.key());
    }
    return {{"Nodes in service", grouped(good) + " of " + grouped(snapshot.nodes.size()), parts, shareOf(good, snapshot.nodes.size())},
            allocated("CPUs allocated", now.cpusAllocated, now.cpus),
            allocated("GPUs allocated", now.gpusAllocated, now.gpus),
            {"Jobs", grouped(now.running) + " running", {grouped(now.pending) + " pending"}}};
}

QString verdictOf(const Summary& summary)
{
    const QString health = summary.health().text;
    return health == "healthy" ? "Nothing is wrong" : health.left(1).toUpper() + health.mid(1);
}

QString placeOf(const Cluster& cluster)
{
    const Access& access = cluster.access;
    QStringList parts{cluster.deployment.wired ? cluster.deployment.module : QString(), cluster.provider,
                      access.host + (access.port > 0 ? ':' + QString::number(access.port) : QString())};
    parts.removeAll(QString());
    return parts.join("  ·  ");
}

QString stalenessOf(const Summary& summary, const Watch* watch)
{
    const std::optional<Error> failure =
        watch != nullptr && !summary.needsAnswer && summary.status != Status::Busy ? watch->failure() : std::nullopt;
    if (!failure) {
        return {};
    }
    const QString age =
        watch->view() ? "Stale: this is how it was at " + watch->view()->snapshot->usage.time.toLocalTime().toString("HH:mm:ss") + ". "
                      : QString();
    return age + failure->cause().left(400) + ' ' + (watch->hasGivenUp() ? failure->advice() : "hpcdeck keeps trying.");
}

QList<Finding> problemsOf(const QList<Summary>& clusters)
{
    QList<Finding> problems;
    for (const Summary& summary : clusters) {
        for (Finding finding : summary.findings) {
            finding.cluster = summary.cluster.name;
            problems << (finding.isProblem() ? QList{finding} : QList<Finding>());
        }
    }
    sortByUrgency(problems);
    return problems;
}

Remedy remedyOf(const Finding& finding)
{
    if (QStringList{"interrupted", "failed", "stopped"}.contains(finding.kind)) {
        return {"Recover", errands::recover};
    }
    if (finding.kind == "overdue") {
        return {"Renew", [](Fleet& fleet, const QString& name) { return errands::renew(fleet, name); }};
    }
    if (!finding.nodes.isEmpty()) {
        return {"Show nodes", {}, "Nodes", "node:" + finding.subject};
    }
    if (finding.kind == "never-starts") {
        return {"Show jobs", {}, "Jobs", "state:pending reason:\"" + finding.message.section(": ", 1) + '"'};
    }
    return finding.kind == "partition-not-up" ? Remedy{"Show partitions", {}, "Partitions"} : Remedy();
}

QList<Chore> choresFor(const Cluster& cluster)
{
    QList<Chore> chores;
    if (cluster.isDeployed()) {
        chores = {{"change", "Change…"},
                  {"copy", "New cluster like this…"},
                  {"drift", "Look for drift", errands::findDrift},
                  {"recover", "Recover", errands::recover},
                  {"destroy", "Destroy…", errands::destroy}};
    }
    if (!cluster.isDeployed() || cluster.deployment.adopted) {
        chores << Chore{"detach", "Detach…", errands::detach};
    }
    return chores;
}

QString verbOf(const Question& question)
{
    const QString verb = question.title.section(' ', 0, 0);
    return question.kind == Question::Kind::Secret ? "Log in" : verb == "Have" ? "Yes" : !question.command.isEmpty() ? "Run" : verb;
}

QString glanceAt(const VaultEntry& entry, const QDateTime& due)
{
    const QString age = QString("Version %1, written %2").arg(entry.version).arg(relativeTime(entry.updated)) +
                        (due.isValid() ? "; renewal due " + relativeTime(due) : QString());
    return entry.note().isEmpty() ? age + ". Keys: " + entry.keys.join(", ") + '.' : entry.note();
}

QList<DetailSection> detailsOf(const VaultEntry& entry, const QString& owner)
{
    DetailSection about{"Entry",
                        {{"Keys", entry.keys.join(", ")},
                         {"Cluster", owner},
                         {"Created", localTime(entry.created)},
                         {"Updated", localTime(entry.updated)},
                         {"Note", entry.note()}}};
    about.fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
    DetailSection versions{"Versions"};
    for (const VaultVersion& version : entry.versions) {
        versions.fields.emplace_back(QString::number(version.number), localTime(version.created) + ", " + version.state);
    }
    DetailSection facts{"Metadata"};
    for (auto it = entry.facts.begin(); it != entry.facts.end(); ++it) {
        facts.fields.emplace_back(it.key(), it.value().toString());
    }
    QList<DetailSection> sections{about, versions, facts};
    sections.removeIf([](const DetailSection& section) { return section.fields.isEmpty(); });
    return sections;
}

QStringList shellWords(const QString& cluster, const QStringList& flags)
{
    return QStringList{"/bin/sh",
                       "-c",
                       R"("$@" || { printf '\nPress Enter to close.'; read -r _; })",
                       "sh",
                       QCoreApplication::applicationDirPath() + "/hpcdeck",
                       "ssh",
                       cluster} +
           flags;
}

} // namespace hpcdeck
