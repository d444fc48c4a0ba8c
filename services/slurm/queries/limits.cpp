#include "services/slurm/queries/limits.h"

#include "services/core/text.h"
#include "services/slurm/values.h"

#include <QRegularExpression>
#include <QSet>

namespace hpcdeck::slurm::queries {
namespace {

// Older releases give a QOS's users only by their uids, so a line follows for each: "@ada:2001".
constexpr auto limitsScript = R"sh(
report=$(scontrol -o show assoc_mgr "flags=$0") || exit
printf '%s\n' "$report"
printf '%s\n' "$report" | grep -oE ' [0-9]+=\{' | tr -dc '0-9\n' | sort -u | xargs -r getent passwd |
  cut -d: -f1,3 | sed 's/^/@/'
)sh";

// The controller lists a QOS's limits on each user and account only for those that have jobs under it. A
// refresh waits for this, so the database gets little time.
constexpr auto definitionsScript = R"sh(
scontrol show config | grep -E '^AccountingStorage(Enforce|Type) ' || exit
timeout 3 sacctmgr -P show qos format=Name,MaxJobsPU,MaxSubmitPU,MaxJobsAccruePU,MaxTRESPU,MaxTRESRunMinsPU,\
MaxJobsPA,MaxSubmitPA,MaxJobsAccruePA,MaxTRESPA,MaxTRESRunMinsPA 2>/dev/null | sed 's/^/|/'
)sh";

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

bool isOfEach(const Limit& limit)
{
    return limit.user.isEmpty() && limit.account.isEmpty() &&
           (limit.name.endsWith("PU") || limit.name.endsWith("PA"));
}

// In the order of the format in `definitionsScript`, below a heading:
//     |short|5|||cpu=3,mem=4G||||||
void addDefinitionsIn(const QString& line, QList<Limit>& limits)
{
    static const QStringList names{"MaxJobs", "MaxSubmitJobs", "MaxJobsAccrue", "MaxTRES", "MaxTRESRunMins"};
    const QStringList fields = line.split('|').mid(2);
    const Limit owner{.qos = line.section('|', 1, 1)};
    for (qsizetype index = 0; index < std::min(fields.size(), 2 * names.size()); ++index) {
        const QString name = names[index % names.size()] + (index < names.size() ? "PU" : "PA");
        // Some releases have the controller list these too.
        limits.removeIf([&](const Limit& limit) {
            return limit.qos == owner.qos && limit.name == name && isOfEach(limit);
        });
        for (const QString& item : fields[index].split(',', Qt::SkipEmptyParts)) {
            const std::optional<qint64> megabytes = memoryInTres(item.toStdString());
            addLimitsIn(name + '=' + (megabytes ? "mem=" + QString::number(*megabytes) : item), owner,
                        limits);
        }
    }
}

void addDefinitions(const QStringList& lines, Limits& read)
{
    const auto setting = [&](const QString& name) {
        return lines.filter(name + ' ').value(0).section('=', 1);
    };
    const QStringList definitions = lines.filter(QRegularExpression(R"(\A\|)"));
    read.lacksUnusedLimits = definitions.isEmpty() && setting("AccountingStorageType").contains("slurmdbd");
    for (const QString& line : definitions.mid(1)) {
        addDefinitionsIn(line, read.limits);
    }

    const QString enforced = setting("AccountingStorageEnforce");
    QSet<QString> limitedQos;
    for (Limit& limit : read.limits) {
        limit.isEnforced = enforced.isEmpty() || enforced.contains("limits");
        // The controller then counts only the time that was used.
        if (!limit.isEnforced && limit.name != u"GrpWall" && limit.name != u"GrpTRESMins") {
            limit.used.reset();
        }
        if (limit.most) {
            limitedQos << limit.qos;
        }
    }
    read.limits.removeIf([&](const Limit& limit) { return !limit.most && limitedQos.contains(limit.qos); });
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
    if (isOfEach(*this)) {
        parts << (name.endsWith("PU") ? "each user" : "each account");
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
    const QStringList lines = QString::fromUtf8(text).split('\n');
    QHash<QString, QString> usersByUid;
    for (const QString& line : lines) {
        if (line.startsWith('@')) {
            usersByUid[line.section(':', 1)] = line.sliced(1).section(':', 0, 0);
        }
    }

    Limits read;
    for (const QString& line : lines) {
        Limit owner;
        bool isAboutUsers = false;
        for (QString field : line.section(" Comment=", 0, 0).split(' ', Qt::SkipEmptyParts)) {
            isAboutUsers = isAboutUsers || field == u"User";
            if (field.contains("={")) {
                const QString name = field.section("={", 0, 0);
                owner.account = isAboutUsers ? QString() : name;
                owner.user = isAboutUsers ? usersByUid.value(name, withoutId(name)) : QString();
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
    addDefinitions(lines, read);
    return read;
}

QStringList limitsCommand(const QString& kinds)
{
    return {"sh", "-c", limitsScript, kinds};
}

const QueryOf<Limits>& limits()
{
    static const QueryOf<Limits> query(
        {.name = "limits",
         .program = "sh",
         .options = {"-c", QString(limitsScript) + definitionsScript, "assoc,qos"},
         .pace = std::chrono::seconds(15)},
        [](const Reply& reply) { return QList{parseLimits(reply.text)}; });
    return query;
}

} // namespace hpcdeck::slurm::queries
