#include "models/details/job_text.h"

#include "services/core/text.h"
#include "services/jobs/script.h"

#include <QLocale>

namespace hpcdeck::details {
namespace {

QString bytesInWords(qint64 size)
{
    return QLocale::c().formattedDataSize(size, 1);
}

QString withoutLastBreak(QString text)
{
    text.chop(text.endsWith('\n') ? 1 : 0);
    return text;
}

} // namespace

JobText::JobText(const LiveJob& job, fleet::Fleet& fleet, QString cluster, Kind kind)
    : m_job(job), m_fleet(fleet), m_cluster(std::move(cluster)), m_kind(kind)
{
    connect(&job, &LiveJob::changed, this, &JobText::followJob);
    followJob();
}

void JobText::choose(Kind kind)
{
    if (std::exchange(m_kind, kind) != kind) {
        startOver();
    }
}

void JobText::setSearch(const QString& text)
{
    if (std::exchange(m_search, text) != text) {
        startOver();
    }
}

void JobText::followJob()
{
    const std::shared_ptr<const jobs::JobRecord>& jobRecord = m_job.jobRecord();
    QString subject = jobRecord ? m_job.key() : QString();
    if (jobRecord && jobRecord->run) {
        subject = jobRecord->run->key() + (jobRecord->run->start > 0 ? " started" : "");
    }
    if (std::exchange(m_subject, subject) != subject || subject.isEmpty()) {
        startOver();
    } else {
        refresh();
    }
}

void JobText::startOver()
{
    m_poll.reset();
    m_read = {};
    m_isFinal = false;
    if (!m_job.jobRecord()) {
        m_read.absence.clear();
    }
    Q_EMIT changed();
    refresh();
}

JobText::Read JobText::readOn(Read read, const jobs::Reader& reader, bool hasEnded)
{
    jobs::OutputFile& file = read.file.value();
    const jobs::OutputFile::Piece piece = file.readOn(reader);
    bool isCut = !piece.continues && piece.from > 0;
    read.bytes = piece.continues ? read.bytes + piece.bytes : piece.bytes;
    read.isWhole = piece.continues ? read.isWhole : !isCut;
    // It is cut seldom, as a screen then has to take all of it again.
    if (read.bytes.size() > 2 * jobs::OutputFile::bytesAtOnce) {
        read.bytes = read.bytes.last(jobs::OutputFile::bytesAtOnce);
        read.isWhole = false;
        isCut = true;
    }
    if (const qsizetype firstBreak = read.bytes.indexOf('\n'); isCut && firstBreak + 1 < read.bytes.size()) {
        read.bytes.remove(0, firstBreak + 1);
    }

    if (!piece.bytes.isEmpty() || !piece.continues) {
        read.text = withoutLastBreak(jobs::textOfOutput(read.bytes));
    }
    const QString part = read.isWhole ? QString() : "The last " + bytesInWords(read.bytes.size()) + " of ";
    read.note = part + bytesInWords(file.size()) + (hasEnded ? "" : ", followed") + " · " + file.path();
    read.absence = hasEnded ? "The job wrote nothing there." : "The job has written nothing there yet.";
    return read;
}

JobText::Read JobText::searchIn(Read read, const QString& text, const jobs::Reader& reader)
{
    jobs::OutputFile& file = read.file.value();
    const QByteArray lines = file.search(text, reader);
    const qsizetype count = lines.count('\n');
    read.text = withoutLastBreak(jobs::textOfOutput(lines));
    read.note = (count >= jobs::OutputFile::mostMatches ? "The last " : "") +
                counted(count, "matching line") + " · " + file.path();
    read.absence = "No line of the file contains that text.";
    return read;
}

JobText::Read JobText::scriptOf(const jobs::JobRecord& jobRecord, const QString& search,
                                const jobs::Reader& reader)
{
    const QString script = jobs::readScript(jobRecord, reader);
    const QStringList lines = printableLines(script.left(jobs::OutputFile::bytesAtOnce)).split('\n');
    const bool isCut = script.size() > jobs::OutputFile::bytesAtOnce;
    return {.text = withoutLastBreak(lines.filter(search, Qt::CaseInsensitive).join('\n')),
            .note = isCut ? "The start of the script, as it was submitted" : "As it was submitted",
            .absence = "No line of the script contains that text."};
}

void JobText::refresh()
{
    const std::optional<fleet::Summary> summary = m_fleet.summary(m_cluster);
    const std::shared_ptr<slurm::ScriptRunner> backgroundQueries = m_fleet.backgroundQueries(m_cluster);
    const std::shared_ptr<const jobs::JobRecord> jobRecord = m_job.jobRecord();
    if (!jobRecord || !summary || m_isFinal || !m_poll.isDue()) {
        return;
    }

    const auto work = [&services = m_fleet.services(), cluster = summary->cluster, backgroundQueries,
                       jobRecord, kind = m_kind, search = m_search, before = m_read](Progress& progress) {
        if (!backgroundQueries) {
            throw Error("The cluster is not running.", {}, "A job's output and script are read from it.");
        }
        const jobs::Reader reader{cluster, services, backgroundQueries.get(), progress};
        if (kind == Kind::Script) {
            return scriptOf(*jobRecord, search, reader);
        }
        Read read = before;
        if (!read.file) {
            const QString path = jobs::pathOf(
                kind == Kind::Errors ? jobs::Stream::Errors : jobs::Stream::Output, *jobRecord, reader);
            read.file.emplace(jobRecord->run.value(), path);
        }
        return search.isEmpty() ? readOn(read, reader, jobRecord->hasEnded())
                                : searchIn(read, search, reader);
    };
    const auto done = [this, hadEnded = jobRecord->hasEnded()](const Read& read) {
        m_read = read;
        m_isFinal = hadEnded || m_kind == Kind::Script || !m_search.isEmpty();
        Q_EMIT changed();
    };
    // What has been read stays on screen.
    const auto failed = [this](const Error& error) {
        m_read.absence = error.text();
        m_read.note = m_read.text.isEmpty() ? QString() : error.summary();
        m_isFinal = !m_search.isEmpty();
        Q_EMIT changed();
    };
    const bool isFollowing = !jobRecord->hasEnded() && m_kind != Kind::Script;
    m_poll.start(std::chrono::seconds(isFollowing ? 1 : 10), work, done, failed);
}

} // namespace hpcdeck::details
