#pragma once

#include "services/jobs/reader.h"

namespace hpcdeck::jobs {

// A job's file of output, as the login host sees it. It is read with no more than its owner's rights, since
// a user can name any file there. Nothing of it is stored.
class OutputFile {
public:
    static constexpr qint64 bytesAtOnce = 256 << 10;
    static constexpr int mostMatches = 1000;

    struct Piece {
        QByteArray bytes;
        qint64 from = 0;
        bool continues = false; // It follows the piece before, with nothing left out.
    };

    OutputFile(slurm::Run run, QString path) : m_run(std::move(run)), m_path(std::move(path)) {}

    const QString& path() const { return m_path; }
    // As of the last read.
    qint64 size() const { return m_size; }

    // What has been added since the last read, or the last `most` bytes of that. Throws with the cause where
    // the file cannot be read.
    Piece readOn(const Reader& reader, qint64 most = bytesAtOnce);
    // The last lines of the whole file that hold the text in any case, each after its number.
    QByteArray search(const QString& text, const Reader& reader) const;
    // Whether it can be read, and was last changed between the run's start and its end.
    bool wasWrittenDuringRun(const Reader& reader) const;

private:
    slurm::Parts askAsOwner(const QByteArray& command, const QStringList& arguments,
                            const Reader& reader) const;
    // What `command` has printed, after the file's size and inode.
    QByteArray readWith(const QByteArray& command, const QStringList& arguments, const Reader& reader) const;
    Error failureOf(const slurm::Part& part, const Reader& reader) const;

    slurm::Run m_run;
    QString m_path;
    qint64 m_size = 0;
    QByteArray m_inode;
};

// Output as a terminal would leave it: without colours, and with only the last state of a line that was
// written over. What is left of control characters shows as escapes.
QString textOfOutput(const QByteArray& bytes);

} // namespace hpcdeck::jobs
