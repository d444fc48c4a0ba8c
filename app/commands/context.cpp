#include "app/commands/command.h"

#include "models/tables/export.h"
#include "models/tables/filter.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"

#include <QJsonArray>

#include <unistd.h>

namespace hpcdeck::commands {
namespace {

QString fieldLines(const QJsonObject& object, const QString& indent)
{
    qsizetype width = 0;
    for (const QString& key : object.keys()) {
        width = std::max(width, key.size());
    }
    QString lines;
    QString groups;
    for (auto it = object.begin(); it != object.end(); ++it) {
        const QJsonValue value = it.value();
        if (value.isObject() && !value.toObject().isEmpty()) {
            groups += indent + printable(it.key()) + '\n' + fieldLines(value.toObject(), indent + "  ");
        } else if (!value.isNull() && !value.isObject()) {
            const bool isNames = value.isArray() && value[0].isString();
            lines += indent + printable(it.key()).leftJustified(width + 2) +
                     printable(isNames ? value.toVariant().toStringList().join(", ") : plainJson(value)) +
                     '\n';
        }
    }
    return lines + groups;
}

} // namespace

Services& Context::services()
{
    return m_services ? *m_services : m_services.emplace();
}

QList<Cluster> Context::clustersNamed(const QString& name, bool all)
{
    if (all != name.isEmpty()) {
        throw Error::input("Name one cluster, or give --all.", {}, "`hpcdeck list` shows them.");
    }
    const store::Store& store = services().store;
    return all ? store.clusters() : QList{store.cluster(name)};
}

void Context::print(const QByteArray& text) const
{
    Console::endStep();
    const bool written = fwrite(text.constData(), 1, static_cast<size_t>(text.size()), stdout) ==
                             static_cast<size_t>(text.size()) &&
                         fflush(stdout) == 0;
    // A reader such as `head` may leave early.
    if (!written && errno != EPIPE) {
        throw Error("The output cannot be written.", qt_error_string(), "Check the free space.");
    }
}

void Context::print(const tables::SharedTable& table, const QString& filter) const
{
    const tables::Filter parsed(filter);
    const QList<int> rows = parsed.rowsOf(*table);
    if (const QString doubt = parsed.doubtAbout(*table); !doubt.isEmpty()) {
        Console::say("Warning: " + doubt);
    }
    if (json) {
        tables::writeJsonText(*table, rows, [this](const QByteArray& part) { print(part); });
    } else if (csv) {
        print(tables::toCsv(*table, rows));
    } else {
        print(tables::toPlainText(*table, rows, isatty(STDOUT_FILENO) != 0));
    }
}

void Context::print(const QJsonObject& object) const
{
    print(json ? tables::toJsonText(object) : fieldLines(object, {}).toUtf8());
}

int Context::print(const QList<Finding>& findings, const QString& allClear) const
{
    if (json || csv) {
        print(tables::findingsTable(findings));
    } else {
        QStringList lines = findings.isEmpty() ? QStringList(allClear) : QStringList();
        const QString indent(10, ' ');
        for (const Finding& finding : findings) {
            const QString where = finding.cluster.isEmpty() || finding.cluster == finding.subject
                                      ? finding.subject
                                      : finding.cluster + ", " + finding.subject;
            lines << nameOf(finding.severity).leftJustified(indent.size()) +
                         printable(where + ": " + finding.message);
            for (const QString& more : {finding.evidence, finding.advice, finding.acknowledged}) {
                if (!more.isEmpty()) {
                    lines << indent + printableLines(more).replace('\n', '\n' + indent);
                }
            }
        }
        print((lines.join('\n') + '\n').toUtf8());
    }
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& finding) { return finding.isProblem(); })
               ? FoundProblem
               : Done;
}

int Context::printDryRun(const Question& review, const slurm::Impact& impact) const
{
    QJsonArray partitions;
    for (auto it = impact.losses.begin(); it != impact.losses.end(); ++it) {
        partitions << QJsonObject{{"name", it.key()}, {"cpus", it->cpus}, {"gpus", it->gpus}};
    }
    if (json) {
        print(QJsonObject{{"command", orNull(review.command)},
                          {"nodes", QJsonArray::fromStringList(impact.nodes)},
                          {"jobs", QJsonArray::fromStringList(impact.jobs)},
                          {"users", QJsonArray::fromStringList(impact.users)},
                          {"empty_at", orNull(impact.emptyAt)},
                          {"jobs_ended", impact.jobsEnded},
                          {"partitions", partitions},
                          {"never_start", QJsonArray::fromStringList(impact.stranded)},
                          {"warnings", QJsonArray::fromStringList(review.warnings)}});
    } else {
        QStringList lines{review.title.chopped(1) + ':', review.detail,
                          review.command.isEmpty() ? QString() : "  $ " + review.command};
        for (const QString& warning : review.warnings) {
            lines << "Warning: " + warning;
        }
        lines.removeAll(QString());
        print(printableLines(lines.join('\n') + '\n').toUtf8());
    }
    Console::say("This was a dry run, and nothing has changed.");
    return Done;
}

} // namespace hpcdeck::commands
