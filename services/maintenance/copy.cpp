#include "services/maintenance/copy.h"

#include "services/core/text.h"
#include "services/maintenance/node_shells.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"

#include <QDirIterator>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <filesystem>

namespace hpcdeck::maintenance {
namespace {

constexpr std::chrono::seconds longestStall(60);
constexpr QByteArrayView sizeLine = "~hpcdeck sends~ ";

// It is unpacked beside its place, so that a copy that is cut short replaces nothing. A file that is there
// keeps its mode, owner and links: where a rename would change those, it is written in place.
constexpr auto receiveScript = R"sh(set -e
put() {
  if [ -L "$1" ] || [ ! -e "$2" ]; then
    mv -fT "$1" "$2"
  elif [ -d "$1" ]; then
    [ -d "$2" ] || { echo "$2 is no folder" >&2; exit 1; }
    for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      if [ -e "$entry" ] || [ -L "$entry" ]; then put "$entry" "$2/${entry##*/}"; fi
    done
  elif [ ! -f "$1" ]; then
    mv -fT "$1" "$2"
  elif [ -f "$2" ] && [ ! -L "$2" ] && [ -O "$2" ] && [ -w "${2%/*}/" ] && [ "$(stat -c %h "$2")" = 1 ] &&
    chmod u+rw "$1" && chgrp --reference="$2" "$1" 2>/dev/null; then
    cp --attributes-only --preserve=mode "$2" "$1"
    mv -fT "$1" "$2"
  else
    cat "$1" >"$2"
  fi
}
[ ! -d "$target" ] || target=$target/$name
part=$(mktemp -d "$(dirname -- "$target")/.hpcdeck-XXXXXX" 2>/dev/null || mktemp -d)
trap 'rm -rf "$part"' EXIT HUP
tar -x --no-same-owner -C "$part" -f -
find "$part" -type d -exec chmod u+rwx {} +
put "$part/$packed" "$target")sh";

// A link that was asked for by name is followed.
constexpr auto sendScript = R"sh(set -e
ls -dL -- "$0" >/dev/null
source=$(readlink -f -- "$0")
echo "~hpcdeck sends~ $(du -sb -- "$source" | cut -f1)"
cd "$(dirname -- "$source")"
exec tar -c -f - -- "$(basename -- "$source")")sh";

// What the login may not read is read through sudo. In a person's folder that is as this person: a link of
// theirs then leads only to what they may read, and NFS may keep root out.
constexpr auto sendWithSudoScript = R"sh(
LC_ALL=C find -H "$source" ! -type l ! -readable -printf 'Permission denied' -quit 2>&1 |
  grep -q 'Permission denied' || exec sh -c "$send" "$source"
case $source in /*) ;; *) source=$PWD/$source ;; esac
seen=$source
until owner=$(stat -c %u -- "$seen" 2>/dev/null); do seen=$(dirname -- "$seen"); done
[ "$owner" -ge 1000 ] && [ "$owner" != "$(id -u)" ] || owner=0
cd / && exec sudo -n -u "#$owner" sh -c "$send" "$source")sh";

struct Place {
    QStringList nodes; // None for this machine.
    QString path;
};

// As for scp, a colon before any slash makes it remote.
Place placeOf(const QString& text)
{
    const qsizetype colon = text.indexOf(':');
    if (colon < 0 || text.first(colon).contains('/')) {
        return {{}, text};
    }
    QString path = text.sliced(colon + 1);
    path = path == "~" || path.startsWith("~/") ? path.mid(2) : path;
    return {colon == 0 ? QStringList("head") : nodesIn(text.first(colon)),
            path.startsWith('/') ? path : "./" + path};
}

QString sizeText(qint64 bytes)
{
    return QLocale::c().formattedDataSize(bytes, 1);
}

// Says how far one copy is, each second or two.
class Meter {
public:
    Meter(QString what, Progress& progress) : m_what(std::move(what)), m_progress(progress)
    {
        m_progress.step(m_what);
    }

    void add(qint64 bytes)
    {
        m_done += bytes;
        if (bytes > 0) {
            m_stall.setRemainingTime(longestStall);
        } else if (m_stall.hasExpired()) {
            throw Error("The copy has stalled.", "No data has been transferred for a minute.",
                        "Check the node's disk, and try again.");
        }
        if (m_next.hasExpired() && total > 0) {
            m_next.setRemainingTime(std::chrono::seconds(2));
            m_progress.step(QString("%1: %2%, %3 of %4")
                                .arg(m_what)
                                .arg(std::min<qint64>(m_done * 100 / total, 99))
                                .arg(sizeText(m_done), sizeText(total)));
        }
    }

    qint64 total = 0;

private:
    QString m_what;
    Progress& m_progress;
    qint64 m_done = 0;
    QDeadlineTimer m_next{std::chrono::seconds(1)};
    QDeadlineTimer m_stall{longestStall};
};

qint64 sizeOf(const QString& path)
{
    qint64 size = QFileInfo(path).isFile() ? QFileInfo(path).size() : 0;
    for (QDirIterator it(path, QDir::Files | QDir::Hidden | QDir::NoSymLinks, QDirIterator::Subdirectories);
         it.hasNext();) {
        size += it.nextFileInfo().size();
    }
    return size;
}

void startTar(QProcess& tar, const QStringList& arguments)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.remove("TAR_OPTIONS");
    tar.setProcessEnvironment(environment);
    tar.start("tar", arguments);
}

void requireCopied(const QString& node, ssh::Channel& channel, QProcess& tar)
{
    tar.closeWriteChannel();
    const bool isSound = channel.exitCode() == 0 &&
                         (tar.state() == QProcess::NotRunning || tar.waitForFinished(-1)) &&
                         tar.error() != QProcess::FailedToStart && tar.exitCode() == 0;
    if (!isSound) {
        tar.kill();
        tar.waitForFinished();
        const QByteArray said =
            channel.exitCode() != 0 && !channel.err.isEmpty() ? channel.err : tar.readAllStandardError();
        throw Error("The copy with " + node + " has failed.", QString::fromUtf8(said.right(500)).trimmed(),
                    "Check the path, its permissions and the free space.");
    }
}

qint64 upload(const QFileInfo& source, const QString& node, const QString& target, NodeShells& shells,
              Progress& progress)
{
    const QFileInfo real(source.canonicalFilePath());
    Meter meter("Copying to " + node, progress);
    meter.total = sizeOf(real.filePath());
    // A link is followed, and keeps the name that was given.
    const QString given = QFileInfo(QDir::cleanPath(source.filePath())).fileName();
    const QString name = given == "." || given == ".." ? real.fileName() : given;
    const NodeShells::Stream stream =
        shells.start(node, "target=" + shellQuote(target) + " name=" + shellQuote(name) +
                               " packed=" + shellQuote(real.fileName()) + '\n' + receiveScript);
    QProcess tar;
    startTar(tar, {"-c", "-f", "-", "-C", real.path(), "--", real.fileName()});
    while ((tar.bytesAvailable() > 0 || tar.waitForReadyRead(-1)) && !stream.channel->exitCode()) {
        progress.throwIfCancelled();
        const QByteArray piece = tar.read(1 << 18);
        stream.channel->write(piece);
        meter.add(piece.size());
    }
    tar.waitForFinished(1000);
    // The node must not take what could be read for the whole.
    if (tar.state() == QProcess::NotRunning && tar.exitCode() != 0) {
        throw Error(source.filePath() + " cannot be read whole.",
                    QString::fromUtf8(tar.readAllStandardError().right(500)).trimmed(),
                    "Check its permissions.");
    }
    stream.channel->closeInput();
    for (; !stream.channel->exitCode(); meter.add(0)) {
        stream.connection->awaitMore(*stream.channel, progress);
    }
    requireCopied(node, *stream.channel, tar);
    return meter.total;
}

// Qt cannot name a file whose name is no UTF-8, and the standard library can.
namespace fs = std::filesystem;

QString textOfPath(const fs::path& path)
{
    return QFile::decodeName(path.c_str());
}

fs::path pathOfText(const QString& text)
{
    return QFile::encodeName(text).toStdString();
}

std::vector<fs::path> entriesIn(const fs::path& folder)
{
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

// Links and devices are left out, and no link that is there already is written through. A file or a folder
// that is there keeps its mode.
void moveInto(const fs::path& received, const fs::path& place, QStringList& leftOut)
{
    const fs::file_status arrived = fs::symlink_status(received);
    const fs::file_status present = fs::symlink_status(place);
    const bool isPlain = fs::is_regular_file(arrived) || fs::is_directory(arrived);
    if (!isPlain || (fs::exists(present) && present.type() != arrived.type())) {
        leftOut << textOfPath(place);
    } else if (fs::is_directory(arrived)) {
        fs::permissions(received, fs::perms::owner_all, fs::perm_options::add);
        fs::create_directory(place, received);
        for (const fs::path& entry : entriesIn(received)) {
            moveInto(entry, place / entry.filename(), leftOut);
        }
    } else {
        fs::permissions(received, fs::exists(present) ? present.permissions() : arrived.permissions());
        fs::rename(received, place);
    }
}

void keepReceived(const QString& node, const QString& folder, const QString& place, Progress& progress)
{
    QStringList leftOut;
    try {
        const std::vector<fs::path> entries = entriesIn(pathOfText(folder));
        if (entries.size() != 1) {
            throw Error(node + " sent something else than was asked for.", "Nothing was kept.",
                        "Check the tar on that node.");
        }
        moveInto(entries.front(), pathOfText(place), leftOut);
    } catch (const fs::filesystem_error& error) {
        throw Error("Cannot write " + textOfPath(error.path2().empty() ? error.path1() : error.path2()) + '.',
                    QString::fromStdString(error.code().message()) + '.', "Choose another target.");
    }
    for (const QString& path : leftOut.mid(0, 20)) {
        progress.warn(
            path + " is left out: it is a link or a device, or something of another kind has its name here.");
    }
    if (!leftOut.isEmpty()) {
        throw Error("The copy from " + node + " lacks " + counted(leftOut.size(), "entry", "entries") + '.',
                    "All else was copied.",
                    "To copy the file that a link points to, name the link itself as the source.");
    }
}

qint64 download(const QString& node, const QString& source, const QString& place, bool maySudo,
                NodeShells& shells, Progress& progress)
{
    const QTemporaryDir part(QFileInfo(place).path() + "/.hpcdeck-XXXXXX");
    if (!part.isValid()) {
        throw Error::input("Cannot write in " + QFileInfo(place).path() + '.', part.errorString() + '.',
                           "Choose another target.");
    }
    const auto removeRest = qScopeGuard([&] {
        std::error_code ignored;
        fs::remove_all(pathOfText(part.path()), ignored);
    });
    Meter meter("Copying from " + node, progress);
    const NodeShells::Stream stream =
        shells.start(node, "source=" + shellQuote(source) + " send=" + shellQuote(sendScript) + '\n' +
                               (maySudo ? sendWithSudoScript : R"(exec sh -c "$send" "$source")"));
    QProcess tar;
    startTar(tar, {"-x", "-f", "-", "--no-same-owner", "--no-same-permissions", "-C", part.path()});
    QByteArray& received = stream.channel->out;
    for (bool hasBegun = false, hasEnded = false; !hasEnded;) {
        stream.connection->awaitMore(*stream.channel, progress);
        hasEnded = stream.channel->exitCode().has_value();
        const qsizetype line = hasBegun ? -1 : received.indexOf(sizeLine);
        if (const qsizetype end = line < 0 ? -1 : received.indexOf('\n', line); end >= 0) {
            meter.total = received.first(end).sliced(line + sizeLine.size()).toLongLong();
            received.remove(0, end + 1);
            hasBegun = true;
        }
        meter.add(hasBegun ? tar.write(std::exchange(received, {})) : 0);
        while (tar.bytesToWrite() > 0 && tar.waitForBytesWritten(-1)) {
        }
    }
    requireCopied(node, *stream.channel, tar);
    keepReceived(node, part.path(), place, progress);
    return meter.total;
}

// The name is the operator's, and never the node's.
QString placeFor(const Place& source, const QString& node, const QString& target)
{
    QString name = QFileInfo(QDir::cleanPath(source.path)).fileName();
    name = name.isEmpty() || name == "." || name == ".." ? node : name;
    if (source.nodes.size() > 1) {
        QDir().mkpath(target + '/' + node);
        return target + '/' + node + '/' + name;
    }
    if (QFileInfo(target).isDir() || target.endsWith('/')) {
        return QDir(target).filePath(name);
    }
    // A link that the operator names leads to the file that is meant.
    return QFileInfo::exists(target) ? QFileInfo(target).canonicalFilePath() : target;
}

} // namespace

qint64 copy(const CopyRequest& request, Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(request.cluster);
    const Place source = placeOf(request.source);
    const Place target = placeOf(request.target);
    const bool isUpload = source.nodes.isEmpty();
    if (isUpload == target.nodes.isEmpty()) {
        throw Error::input("Exactly one of the two paths must be on the cluster.", {},
                           "Write it like head:/tmp/file or 'n[1-4]:/tmp/'.");
    }
    if (isUpload) {
        workflows::requireActions(cluster);
    }
    if (isUpload && !QFileInfo(source.path).isReadable()) {
        throw Error::input(source.path + " does not exist, or cannot be read.", {}, "Check the path.");
    }
    qint64 bytes = 0;
    services.journal.act(
        {.cluster = cluster.name, .operation = "copy", .detail = request.source + " to " + request.target},
        [&] {
            NodeShells shells(cluster, services, progress);
            const QStringList& nodes = isUpload ? target.nodes : source.nodes;
            QStringList failed;
            for (const QString& node : nodes) {
                try {
                    bytes += isUpload ? upload(QFileInfo(source.path), node, target.path, shells, progress)
                                      : download(node, source.path, placeFor(source, node, target.path),
                                                 cluster.preferences.actions == "sudo", shells, progress);
                } catch (const Error& error) {
                    if (nodes.size() == 1 || error.kind() == Error::Kind::Cancelled) {
                        throw;
                    }
                    progress.warn(error.cause());
                    failed << node;
                }
            }
            if (!failed.isEmpty()) {
                throw Error("The copy has failed with " + slurm::briefHostList(failed, 200) + '.', {},
                            "Try those nodes again.");
            }
        });
    return bytes;
}

} // namespace hpcdeck::maintenance
