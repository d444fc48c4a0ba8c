#include "services/jobs/catch_up.h"

#include "services/jobs/recorded_runs.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/remembered.h"
#include "services/slurm/runs/sacct.h"

#include <QElapsedTimer>

namespace hpcdeck::jobs {
namespace {

constexpr qint64 oneHour = store::EndedJobs::secondsPerHour;
constexpr qint64 oneDay = 24 * oneHour;

constexpr auto standingScript = R"sh(
part clock date +%s
(limit=3; part queue sh -c 'sdiag | sed -n "s/^DBD Agent queue size: *//p"')
)sh";

// slurmdbd has a PrivateData of its own, which sacctmgr prints last.
constexpr auto accessScript = R"sh(
(limit=5; part access sh -c '
[ "$(id -u)" != 0 ] || exit 0
config=$(sacctmgr show config) || config=$(scontrol show config) || exit
echo "$config" | grep ^PrivateData | tail -n 1 | grep -q jobs || exit 0
sacctmgr -n -P show user "$(id -un)" format=adminlevel | grep -Eq "Operator|Admin" || echo partial')
)sh";

// The widths of slices follow how busy the cluster was.
class Slicer {
public:
    Slicer(const Reader& reader, qint64 settled) : m_reader(reader), m_settled(settled) {}

    // Takes the latest slice off the span, and stores its runs. False where the cluster keeps no account.
    bool readSliceOf(store::Span& span)
    {
        const qint64 from = std::max(span.from, store::startOfHour(span.until - 1) + oneHour - m_width);
        QElapsedTimer clock;
        clock.start();
        auto [runs, sacct] = askForRuns(slurm::endedBetween(from, span.until), m_reader);
        const qint64 milliseconds = clock.elapsed();
        if (slurm::lacksAccounting(sacct)) {
            return false;
        }
        if (sacct.status != 0) {
            narrowOrThrow(sacct);
            return true;
        }

        addEarlierSteps(runs, from, m_reader);
        if (hasRecentCutCode(runs)) {
            restoreExitCodes(runs, m_reader);
        }
        const qint64 knownUntil = std::min(span.until, leaveOutPlaceholders(runs));
        m_reader.services.endedJobs.add(m_reader.cluster.name, runs, {from, knownUntil});
        const bool wasWhole = span.until - from > m_width - oneHour;
        span.until = from;
        m_hasAnswered = true;
        fitWidthTo(runs.size(), milliseconds, wasWhole);
        return true;
    }

private:
    // Few controllers remember a job for longer.
    bool hasRecentCutCode(const QList<slurm::Run>& runs) const
    {
        return std::any_of(runs.begin(), runs.end(), [this](const slurm::Run& run) {
            return run.exit.mayBeCut && run.end > m_settled - oneDay;
        });
    }

    // The database fills a placeholder in within seconds, or never, and its id may change with that. So a
    // recent one is left for a later look. Returns the time up to which the rest are all there are.
    qint64 leaveOutPlaceholders(QList<slurm::Run>& runs) const
    {
        const auto isAwaited = [this](const slurm::Run& run) {
            return run.isPlaceholder() && run.end > m_settled - oneHour;
        };
        qint64 settled = m_settled;
        for (const slurm::Run& run : std::as_const(runs)) {
            settled = isAwaited(run) ? std::min(settled, run.end) : settled;
        }
        runs.removeIf(isAwaited);
        return settled;
    }

    // A database that has not answered at all is not waited for again.
    void narrowOrThrow(const slurm::Part& sacct)
    {
        const bool mayHelp = slurm::asksTooMuch(sacct) || (sacct.timedOut() && m_hasAnswered);
        if (!mayHelp || m_width == oneHour) {
            throw slurm::databaseFailure(sacct);
        }
        m_width = m_widest = std::max(store::startOfHour(m_width / 4), oneHour);
    }

    void fitWidthTo(qsizetype runs, qint64 milliseconds, bool wasWhole)
    {
        if (runs > 25'000 || milliseconds > 10'000) {
            m_width = std::max(store::startOfHour(m_width / 2), oneHour);
        } else if (wasWhole && runs < 12'000 && milliseconds < 4500) {
            m_width = std::min(m_width * 2, m_widest);
        }
    }

    const Reader& m_reader;
    qint64 m_settled;
    qint64 m_width = 6 * oneHour;
    qint64 m_widest = 7 * oneDay;
    bool m_hasAnswered = false;
};

// Whether the cluster keeps accounting, and nothing where the store already had the whole period.
std::optional<bool> catchUpWithDatabase(const store::Span& period, qint64 settled, qint64 most,
                                        const Reader& reader)
{
    const store::EndedJobs& stored = reader.services.endedJobs;
    Slicer slicer(reader, settled);
    std::optional<bool> hasAccounting;
    for (store::Span span : stored.unknown(reader.cluster.name, period)) {
        while (span.from < span.until &&
               stored.count(reader.cluster.name, {span.until, period.until}) <= most) {
            if (!slicer.readSliceOf(span)) {
                return false;
            }
            hasAccounting = true;
        }
    }
    return hasAccounting;
}

void catchUpWithController(const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts = reader.ask(slurm::rememberedPart("runs", slurm::endedJobs(), separator));
    if (parts["runs"].status != 0) {
        throw parts["runs"].failure();
    }
    QList<slurm::Run> runs;
    for (const slurm::Remembered& job : slurm::parseRemembered(parts["runs"].out, separator)) {
        if (job.run.hasEnded()) {
            runs << job.run;
        }
    }
    reader.services.endedJobs.add(reader.cluster.name, runs);
}

} // namespace

qint64 catchUp(const store::Span& period, qint64 most, const Reader& reader)
{
    const store::EndedJobs& stored = reader.services.endedJobs;
    const QString& name = reader.cluster.name;
    const store::JobSource before = stored.source(name);
    store::JobSource source = before;
    const qint64 ownTime = QDateTime::currentSecsSinceEpoch();
    const bool checksAccess = std::abs(ownTime - source.checked) > oneHour;
    const slurm::Parts standing = reader.ask(QByteArray(standingScript) + (checksAccess ? accessScript : ""));
    const qint64 now = standing["clock"].out.trimmed().toUInt();

    if (source.slurmCluster != reader.cluster.preferences.slurmCluster) {
        source.parents = {};
    }
    source.slurmCluster = reader.cluster.preferences.slurmCluster;
    if (checksAccess) {
        source.isPartial =
            standing["access"].status == 0 ? !standing["access"].out.isEmpty() : source.isPartial;
    }
    // It counts as checked only once it is known whether there is accounting.
    if (source != before) {
        stored.setSource(name, source);
    }
    source.checked = checksAccess ? ownTime : source.checked;

    // While the controller still has something to tell the database, any of the last day may be incomplete.
    const qint64 settled = now - (standing["queue"].out.trimmed() == QByteArrayView("0") ? 60 : oneDay);
    source.hasAccounting =
        catchUpWithDatabase({period.from, std::min(period.until, now + 1)}, settled, most, reader)
            .value_or(source.hasAccounting);
    stored.setSource(name, source);
    if (!source.hasAccounting) {
        catchUpWithController(reader);
    }
    return now;
}

} // namespace hpcdeck::jobs
