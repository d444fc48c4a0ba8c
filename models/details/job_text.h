#pragma once

#include "models/details/live_job.h"
#include "services/jobs/output_file.h"

namespace hpcdeck::details {

// The output or the script of the job on a screen. It follows a file as that grows, and is only in memory.
class JobText : public QObject {
    Q_OBJECT

public:
    enum class Kind { Output, Errors, Script };

    JobText(const LiveJob& job, fleet::Fleet& fleet, QString cluster, Kind kind = Kind::Output);

    Kind kind() const { return m_kind; }
    void choose(Kind kind);
    const QString& search() const { return m_search; }
    // Leaves only the lines that hold the text, out of the whole file. An empty one ends that.
    void setSearch(const QString& text);
    // For as long as it is on screen.
    void refresh();

    // Safe to show. Where it has only grown, it starts with what it was.
    const QString& text() const { return m_read.text; }
    // Which file it is, and how much of it.
    const QString& note() const { return m_read.note; }
    // What stands in place of an empty text.
    const QString& absence() const { return m_read.absence; }

Q_SIGNALS:
    void changed();

private:
    // Each read takes a copy, and returns the next.
    struct Read {
        std::optional<jobs::OutputFile> file;
        QByteArray bytes;
        bool isWhole = true;
        QString text;
        QString note;
        QString absence = "Reading…";
    };

    static Read readOn(Read read, const jobs::Reader& reader, bool hasEnded);
    static Read searchIn(Read read, const QString& text, const jobs::Reader& reader);
    static Read scriptOf(const jobs::JobRecord& jobRecord, const QString& search, const jobs::Reader& reader);

    void startOver();
    void followJob();

    const LiveJob& m_job;
    fleet::Fleet& m_fleet;
    QString m_cluster;
    QString m_subject; // The run that is read, and whether it has started.
    Kind m_kind;
    QString m_search;
    Read m_read;
    bool m_isFinal = false;
    tasks::Poll m_poll{this};
};

} // namespace hpcdeck::details
