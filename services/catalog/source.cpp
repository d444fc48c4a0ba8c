#include "services/catalog/source.h"

#include "services/catalog/hcl.h"
#include "services/core/error.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/process.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QTemporaryDir>

namespace hpcdeck::catalog {
namespace {

constexpr qint64 largestModule = 256 << 20;
constexpr int mostModuleFiles = 20'000;

QString checkoutsFolder()
{
    return QDir(makePrivateFolder(paths::cache() + "/sources")).canonicalPath();
}

Output git(const QStringList& arguments, const QString& folder, const Progress& progress)
{
    if (findProgram("git").isEmpty()) {
        throw Error("git is not installed.", "It fetches a module from its repository.",
                    "Install it, or give the module as a folder.");
    }
    Command command{findProgram("git"),
                    QStringList{"-c", "core.hooksPath=/dev/null", "-c", "protocol.ext.allow=never", "-c",
                                "core.autocrlf=false"} +
                        arguments,
                    folder};
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) {
        command.environment.remove(name);
    }
    command.environment.insert("GIT_TERMINAL_PROMPT", "0");
    command.environment.insert("GIT_LFS_SKIP_SMUDGE", "1");
    return run(command, progress, std::chrono::minutes(10));
}

// Or a repository could have the operator's own files copied into a deployment.
void removeLinksThatLeave(const QString& checkout)
{
    for (QDirIterator it(checkout, QDir::AllEntries | QDir::System | QDir::Hidden | QDir::NoDotAndDotDot,
                         QDirIterator::Subdirectories);
         it.hasNext();) {
        if (const QFileInfo entry = it.nextFileInfo();
            entry.isSymLink() && !entry.canonicalFilePath().startsWith(checkout + '/')) {
            QFile::remove(entry.filePath());
        }
    }
}

// Returns the commit.
QString checkOut(const Source& source, const QString& folder, const Progress& progress)
{
    const QString ref = source.ref.isEmpty() ? "HEAD" : source.ref;
    const QString wanted = source.commit.isEmpty() ? ref : source.commit;
    git({"init", "--quiet"}, folder, progress);
    QString revision = "FETCH_HEAD";
    // A server hands out a branch or a tag by itself, but not always a commit.
    if (!git({"fetch", "--quiet", "--depth=1", "--", source.url, wanted}, folder, progress).ok()) {
        if (const Output listed = git({"ls-remote", "--", source.url, "HEAD"}, folder, progress);
            !listed.ok()) {
            throw Error::input(
                "The repository " + source.url + " cannot be read.", listed.complaint(),
                "Check the URL and the network, and that `git ls-remote` can read it without a prompt.",
                "module");
        }
        if (wanted.contains(QRegularExpression(R"(\A[0-9a-f]{7,64}\z)"))) {
            git({"fetch", "--quiet", "--tags", "--", source.url, "+refs/heads/*:refs/remotes/origin/*"},
                folder, progress);
        }
        revision = wanted;
    }
    const Output found = git({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"},
                             folder, progress);
    if (!found.ok()) {
        throw Error::input(source.url + " has no branch, tag or commit \"" + wanted + "\".", {},
                           "`git ls-remote " + source.url + "` lists its branches and tags.", "module");
    }
    QString commit = QString::fromUtf8(found.out).trimmed();
    if (const Output done = git({"checkout", "--quiet", "--detach", commit}, folder, progress); !done.ok()) {
        throw Error("The files of " + source.url + " cannot be written.", done.complaint(),
                    "Check the free space.");
    }
    QDir(folder + "/.git").removeRecursively();
    removeLinksThatLeave(folder);
    return commit;
}

QStringList foldersReachedFrom(const QString& folder)
{
    static const QRegularExpression relative(R"re(\A"(\.\.?/[^"]*)"\z)re");
    static const QRegularExpression beside(R"re(\$\{path\.module\}/(\.\./[^"$]*))re");
    QStringList reached;
    for (const hcl::Block& block : hcl::parseFolder(folder).blocks) {
        if (const auto match = relative.match(block.expression("source"));
            block.type == "module" && match.hasMatch()) {
            reached << QFileInfo(folder + '/' + match.captured(1)).canonicalFilePath();
        }
        for (const QRegularExpressionMatch& match : beside.globalMatch(block.text)) {
            const QFileInfo target(folder + '/' + match.captured(1));
            const QFileInfo holder = target.isDir() ? target : QFileInfo(target.path());
            reached << holder.canonicalFilePath();
        }
    }
    reached.removeAll(QString());
    return reached;
}

const QStringList& leftOutOfCopies()
{
    static const QStringList wildcards{
        ".git",      ".terraform",  "terraform.d", ".nodes",        ".terraform.lock.hcl",
        "*.tfstate", "*.tfstate.*", "*.tfvars",    "*.tfvars.json", ".env"};
    return wildcards;
}

void requireWithinLimits(const QString& folder, qint64& bytes, int& files)
{
    walkFolder(folder, leftOutOfCopies(), [&](const QFileInfo& entry) {
        bytes += entry.size();
        if (++files > mostModuleFiles || bytes > largestModule) {
            throw Error::input("The module is too large.",
                               "At " + entry.path() + " it passes 20,000 files or 256 MiB.",
                               "Give the module's own folder, and not one above it.", "module");
        }
    });
}

} // namespace

Source Source::parse(const QString& text)
{
    static const QRegularExpression remote(
        R"(\A(git::|[a-z+]+://|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)/))"
        R"(|\.git(//|\?|\z)|\?ref=)");
    static const QRegularExpression parts(R"(\A(?:git::)?((?:[a-z+]+:///?)?.*?)(?://([^?]*))?(?:\?(.*))?\z)");
    static const QRegularExpression password(R"(://[^/@]*:[^/@]*@|\Ahttps?://[^/@]+@)");
    const QString bare = text.trimmed();
    if (!bare.contains(remote)) {
        return {.folder = paths::expanded(bare)};
    }
    const QRegularExpressionMatch match = parts.match(bare);
    QString url = match.captured(1);
    if (url.contains(password)) {
        throw Error::input("The URL contains a user name or password.",
                           "It would be stored, and shown to every user of this machine.",
                           "Leave it out, and let git's credential helper or an SSH key log in.", "module");
    }
    if (!url.contains(':')) {
        const bool isOnDisk = QFileInfo::exists(url) || url.startsWith('/') || url.startsWith('.');
        url = isOnDisk ? QFileInfo(url).absoluteFilePath() : "https://" + url;
    }
    return {url,
            QRegularExpression("(?:^|&)ref=([^&]*)").match(match.captured(3)).captured(1),
            {},
            match.captured(2)};
}

QString Source::text() const
{
    if (url.isEmpty()) {
        return folder;
    }
    QString whole = url;
    if (!folder.isEmpty()) {
        whole += "//" + folder;
    }
    if (!ref.isEmpty()) {
        whole += "?ref=" + ref;
    }
    return whole;
}

QString Source::name() const
{
    const QString last = QFileInfo(QDir::cleanPath(folder.isEmpty() ? url : folder)).baseName();
    const QString stem = QString(last).remove(QRegularExpression(R"([^\w-]|\A[\d_-]+)")).left(36);
    return stem.isEmpty() || stem == "hpc" ? "module" : stem;
}

bool Source::isOnThisMachine() const
{
    const bool isPinned = commit.contains(QRegularExpression(R"(\A[0-9a-f]{40,64}\z)"));
    return url.isEmpty() || (isPinned && QFileInfo::exists(checkoutsFolder() + '/' + commit));
}

QString Source::fetch(Progress& progress)
{
    if (url.isEmpty()) {
        if (!QFileInfo::exists(folder)) {
            throw Error::input("There is no module or folder \"" + folder + "\".", {},
                               "Give a folder, a git URL, or a name from `hpcdeck module list`.", "module");
        }
        return folder = QFileInfo(folder).canonicalFilePath();
    }
    if (!isOnThisMachine()) {
        progress.step("Fetching " + text());
        // It appears whole or not at all. Where it is there already, that copy is the same.
        const QTemporaryDir scratch(checkoutsFolder() + "/new-XXXXXX");
        commit = checkOut(*this, scratch.path(), progress);
        QDir().rename(scratch.path(), checkoutsFolder() + '/' + commit);
        progress.step("Reading the module");
    }
    const QString checkout = checkoutsFolder() + '/' + commit;
    QString path = QFileInfo(checkout + '/' + folder).canonicalFilePath();
    if (!(path + '/').startsWith(checkout + '/')) {
        throw Error::input(
            url + " has no folder \"" + folder + "\" at " + commit.left(12) + '.', {},
            "Its top holds: " +
                QDir(checkout).entryList(QDir::Dirs | QDir::NoDotAndDotDot).mid(0, 20).join(", ") + '.',
            "module");
    }
    return path;
}

QString laidOver(const QString& fetched, const QString& overlay)
{
    const QString checkouts = checkoutsFolder() + '/';
    const QString commit = fetched.sliced(checkouts.size()).section('/', 0, 0);
    const QString inside = fetched.sliced(checkouts.size() + commit.size());
    const QString both = checkouts + commit + '+' + digestOfFolder(overlay);
    if (!QFileInfo::exists(both)) {
        // It appears whole or not at all. Its files are links, which writing replaces.
        const QTemporaryDir scratch(checkouts + "new-XXXXXX");
        if (const Output linked = run({"cp", {"-alT", checkouts + commit, scratch.path()}}); !linked.ok()) {
            throw Error("Cannot write in " + checkouts + '.', linked.complaint(), "Check the free space.");
        }
        copyFolder(overlay, scratch.path() + inside);
        QDir().rename(scratch.path(), both);
    }
    return both + inside;
}

QStringList neededFolders(const QStringList& folders)
{
    const QString checkouts = checkoutsFolder() + '/';
    QString fence = "/";
    if (folders.first().startsWith(checkouts)) {
        fence = checkouts + folders.first().sliced(checkouts.size()).section('/', 0, 0) + '/';
    }
    QStringList all = folders;
    for (qsizetype index = 0; index < all.size(); ++index) {
        if (!(all[index] + '/').startsWith(fence)) {
            throw Error::input("The module reaches outside its repository.", "It names " + all[index] + '.',
                               "Tell its authors.", "module");
        }
        all << foldersReachedFrom(all[index]);
        all.removeDuplicates();
    }
    QStringList outermost = all;
    outermost.removeIf([&](const QString& folder) {
        return std::any_of(all.begin(), all.end(),
                           [&](const QString& other) { return folder.startsWith(other + '/'); });
    });
    return outermost;
}

void copyNeededFolders(const QStringList& folders, const QString& root, const QString& to)
{
    qint64 bytes = 0;
    int files = 0;
    for (const QString& folder : folders) {
        if ((QFileInfo(to).absoluteFilePath() + '/').startsWith(folder + '/')) {
            throw Error::input(folder + " holds hpcdeck's own data.", {},
                               "Move the module to a folder of its own.", "module");
        }
        requireWithinLimits(folder, bytes, files);
    }
    for (const QString& folder : folders) {
        copyFolder(folder, QDir::cleanPath(to + '/' + QDir(root).relativeFilePath(folder)),
                   leftOutOfCopies());
    }
}

} // namespace hpcdeck::catalog
