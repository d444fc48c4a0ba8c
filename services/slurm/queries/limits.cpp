#include "services/slurm/queries/limits.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::slurm::queries {
namespace {

// "ada" for "ada(2001)".
QString withoutId(const QString& name)
{
    return name.section('(', 0, 0);
}

// "GrpJobs=4(2)", "MaxWallPJ=60" or "GrpTRES=cpu=8(6),mem=N(900)", where N is no limit.
void addLimitsIn(const QString& field, const Limit& owner, QList<Limit>& limits)
{
    static const QRegularExpression item(R"(\A(?:(.+)=)?(N|\d{1,15})(?:\(([\d.]{1,20})\))?\z)");
    const QString name = field.section('=', 0, 0);
    const bool countsJobsOfQos = name == u"GrpJobs" && !owner.qos.isEmpty();
    for (const QString& text : field.section('=', 1).split(',')) {
        const QRegularExpressionMatch match = item.match(text);
        const bool isSet = match.captured(2) != u"N";
        if (!match.hasMatch() || (!isSet && !countsJobsOfQos)) {
            continue;
        }
        Limit& limit = limits.emplace_back(owner);
        limit.name = name;
        limit.resource = match.captured(1);
        limit.most = isSet ? std::optional(match.captured(2).toDouble()) : std::nullopt;
        limit.used = match.hasCaptured(3) ? std::optional(match.captured(3).toDouble()) : std::nullopt;
    }
}

QString pluralOf(const QString& resource)
{
    static const QHash<QString, QString> words{
        {"cpu", "CPUs"}, {"mem", "memory"}, {"node", "nodes"}, {"gres/gpu", "GPUs"}};
    return words.value(resource, resource);
}

} // namespace

QString Limit::owner() const
{
    QStringList parts;
    for (const auto& [word, value] :
         {std::pair{"QOS ", qos}, {"account ", account}, {"user ", user}, {"in ", partition}}) {
        if (!value.isEmpty()) {
            parts << word + value;
        }
    }
    return parts.join(", ");
}

QString Limit::subject() const
{
    const QString what = pluralOf(resource);
    const QList<std::pair<QString, QString>> meanings{
        {"Accrue", "jobs that gain priority"},
        {"SubmitJobs", "running and waiting jobs"},
        {"Jobs", "running jobs"},
        {"GrpWall", "time that jobs have run"},
        {"MaxWall", "time limit of a job"},
        {"RunMins", "minutes of " + what + " that running jobs have left"},
        {"MinsPJ", "minutes of " + what + " for a job"},
        {"TRESMins", "minutes of " + what + " used"},
        {"MinTRES", "least " + what + " for a job"},
        {"TRESPJ", what + " for a job"},
        {"TRESPN", what + " for a job on one node"},
        {"TRES", what + " in use"},
    };
    for (const auto& [part, meaning] : meanings) {
        if (name.contains(part)) {
            return meaning;
        }
    }
    return name;
}

QString Limit::amount(double value) const
{
    const qint64 whole = qRound64(std::min(value, 1e15));
    if (name.contains("Wall")) {
        return duration(whole * 60);
    }
    return resource == u"mem" && !name.contains("Mins") ? megabytes(whole) : grouped(whole);
}

// A line for each association and each QOS:
//     ClusterName=lab Account=main UserName=ada(2001) Partition= … ParentAccount= … GrpJobs=4(2) …
//     QOS=normal(1) … GrpTRES=cpu=8(6) … Account Limits= main={MaxJobsPA=N(2) …} User Limits= ada(2001)={…}
Limits parseLimits(QByteArrayView text)
{
    Limits read;
    for (const QString& line : QString::fromUtf8(text).split('\n')) {
        Limit owner;
        bool isAboutUsers = false;
        for (QString field : line.section(" Comment=", 0, 0).split(' ', Qt::SkipEmptyParts)) {
            isAboutUsers = isAboutUsers || field == u"User";
            if (field.contains("={")) {
                owner.account = isAboutUsers ? QString() : field.section("={", 0, 0);
                owner.user = isAboutUsers ? withoutId(field.section("={", 0, 0)) : QString();
                field = field.section("={", 1);
            }

            const QString key = field.section('=', 0, 0);
            const QString value = withoutId(field.section('=', 1));
            if (key == u"QOS") {
                owner.qos = value;
            } else if (key == u"Account" && owner.qos.isEmpty()) {
                owner.account = value;
            } else if (key == u"UserName") {
                owner.user = value;
            } else if (key == u"Partition") {
                owner.partition = value;
            } else if (key == u"ParentAccount" && owner.user.isEmpty()) {
                read.parents[owner.account] = value;
            } else if (key.startsWith("Grp") || key.startsWith("Max") || key.startsWith("MinTRES")) {
                addLimitsIn(field.remove('}'), owner, read.limits);
            }
        }
    }
    return read;
}

const QueryOf<Limits>& limits()
{
    static const QueryOf<Limits> query({.name = "limits",
                                        .program = "scontrol",
                                        .request = {"-o", "show", "assoc_mgr", "flags=assoc,qos"},
                                        .pace = std::chrono::seconds(15)},
                                       [](const Reply& reply) { return QList{parseLimits(reply.text)}; });
    return query;
}

} // namespace hpcdeck::slurm::queries
