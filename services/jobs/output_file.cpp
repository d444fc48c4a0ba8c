#include "services/jobs/output_file.h"

#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck::jobs {
namespace {

// Its arguments are the path and the owner, and then those of the command that follows it.
constexpr auto openingScript = R"sh(
facts=$(stat -L -c '%s %i %U' -- "$1") || exit
size=${facts%% *} inode=${facts#* }
inode=${inode%% *}
[ -f "$1" ] || { echo 'Not a regular file' >&2; exit 1; }
[ "$(id -un)" = "$2" ] || [ "${facts#* * }" = "$2" ] || { echo 'Owned by another' >&2; exit 1; }
[ -r "$1" ] || { echo 'Permission denied' >&2; exit 1; }
echo "$size $inode"
)sh";

// tail seeks, so the size of the file does not matter.
constexpr auto tailScript = R"sh(
from=$3
[ "$inode" = "$4" ] && [ "$from" -le "$size" ] || from=0
[ $((size - from)) -le "$5" ] || from=$((size - $5))
echo "$from"
tail -c +$((from + 1)) -- "$1" | head -c $((size - from))
)sh";

// A file with no line break would be read into memory whole.
constexpr auto searchScript = R"sh(
ulimit -v 1000000 2>/dev/null
grep -a -n -i -F -e "$3" -- "$1" | tail -n "$4" | cut -c 1-4000
)sh";

constexpr auto becomeOwnerScript = R"sh(
cd /
if [ "$(id -un)" = "$owner" ]; then set --
elif [ "$(id -u)" = 0 ]; then set -- "$(PATH=$PATH:/usr/sbin:/sbin command -v runuser)" -u "$owner" --
elif "$may_sudo" && sudo -n -l -u "$owner" sh >/dev/null 2>&1; then set -- sudo -n -u "$owner" --
else set --
fi
)sh";

// Takes the first line off the bytes.
QByteArray takeLine(QByteArray& bytes)
{
    const qsizetype end = bytes.indexOf('\n');
    QByteArray line = bytes.left(end);
    bytes.remove(0, end < 0 ? bytes.size() : end + 1);
    return line;
}

} // namespace

Error OutputFile::failureOf(const slurm::Part& part, const Reader& reader) const
{
    const QString node = slurm::hostsIn(m_run.nodeList).value(0, "NODE");
    if (part.timedOut()) {
        return {m_path + " was not read in time.",
                "Its file system may hang, or the file is too large to search.",
                "Try again, or raise the cluster's setting timeout."};
    }
    if (part.errors.contains("No such file") && m_run.exit.signal == slurm::Exit::cannotOpenFile) {
        return {"The job could not make " + m_path + '.',
                "Its folder is missing on " + node + ", or may not be written.",
                {}};
    }
    if (part.errors.contains("No such file")) {
        return {"The login host has no " + m_path + '.',
                "It was moved or never created, or is on the local disk of " + node + '.',
                "`hpcdeck run " + reader.cluster.name + ' ' + node + " -- tail " + shellQuote(m_path) +
                    "` looks there."};
    }
    if (part.errors.contains("Not a regular file")) {
        return {"The job's output went to " + m_path + ", which keeps none.", {}, {}};
    }
    if (part.errors.contains("Owned by another")) {
        return {m_path + " does not belong to " + m_run.user + ", so it is not shown.",
                {},
                "Open a shell to look at it."};
    }
    if (part.errors.contains("Permission denied")) {
        return {"This account may not read " + m_path + '.',
                {},
                "Ask " + m_run.user +
                    " to allow it. With this cluster's actions set to sudo, it is read as them."};
    }
    return {m_path + " cannot be read.", part.errors.right(400), "Open a shell to look at it."};
}

slurm::Parts OutputFile::askAsOwner(const QByteArray& command, const QStringList& arguments,
                                    const Reader& reader) const
{
    const QStringList words =
        QStringList{"sh", "-c", openingScript + command, "sh", m_path, m_run.user} + arguments;
    const QString settings =
        "owner=" + shellQuote(m_run.user) + " may_sudo=" + (reader.maySudo() ? "true" : "false");
    return reader.ask((settings + becomeOwnerScript + "part file \"$@\" " + shellCommand(words)).toUtf8());
}

QByteArray OutputFile::readWith(const QByteArray& command, const QStringList& arguments,
                                const Reader& reader) const
{
    const slurm::Parts parts = askAsOwner(command, arguments, reader);
    const slurm::Part part = parts["file"];
    if (part.status != 0 || part.errors.startsWith("grep:")) {
        throw failureOf(part, reader);
    }
    return part.out.toByteArray();
}

OutputFile::Piece OutputFile::readOn(const Reader& reader, qint64 most)
{
    Piece piece{readWith(tailScript, {QString::number(m_size), m_inode, QString::number(most)}, reader)};
    const QByteArray inode = takeLine(piece.bytes).split(' ').last();
    piece.from = takeLine(piece.bytes).toLongLong();
    piece.continues = inode == m_inode && piece.from == m_size;
    m_inode = inode;
    m_size = piece.from + piece.bytes.size();
    return piece;
}

QByteArray OutputFile::search(const QString& text, const Reader& reader) const
{
    constexpr qsizetype longestSearch = 1000;
    if (text.size() > longestSearch || text.contains('\n') || text.contains(QChar(0))) {
        throw Error::input("That cannot be searched for.", {}, "Give one line of up to 1,000 characters.");
    }
    QByteArray lines = readWith(searchScript, {text, QString::number(mostMatches)}, reader);
    takeLine(lines);
    return lines;
}

bool OutputFile::wasWrittenDuringRun(const Reader& reader) const
{
    // A job that is killed may write until it is gone, and its file server has a clock of its own.
    constexpr qint64 secondsBefore = 2;
    constexpr qint64 secondsAfter = 120;
    const slurm::Parts parts = askAsOwner(R"(stat -L -c %Y -- "$1")", {}, reader);
    const slurm::Part part = parts["file"];
    if (part.timedOut() || part.errors.contains("Permission denied")) {
        throw failureOf(part, reader);
    }
    QByteArray lines = part.out.toByteArray();
    takeLine(lines);
    const qint64 changed = takeLine(lines).toLongLong();
    // A later run of the job writes to the same file.
    const bool mayWriteLater = m_run.end == 0 || m_run.mayHaveNextRun();
    return part.status == 0 && changed >= m_run.start - m_run.beforeResize - secondsBefore &&
           (mayWriteLater || changed <= m_run.end + secondsAfter);
}

QString textOfOutput(const QByteArray& bytes)
{
    constexpr qsizetype longestLine = 2000;
    static const QRegularExpression colours(R"(\x1b\[[0-9;?]{0,40}[A-Za-z])");
    QStringList lines = QString::fromUtf8(bytes).remove(colours).split('\n');
    for (QString& line : lines) {
        if (line.contains('\r')) {
            line = line.section('\r', -1, -1, QString::SectionSkipEmpty);
        }
        line = printableLines(line.size() > longestLine ? line.first(longestLine) + "…" : line);
    }
    return lines.join('\n');
}

} // namespace hpcdeck::jobs
