#include "services/backup/archive.h"

#include "services/core/error.h"
#include "services/core/process.h"

#include <QFileInfo>
#include <QJsonDocument>
#include <QTemporaryDir>
#include <QTemporaryFile>

namespace hpcdeck::backup {
namespace {

// A home of its own keeps the operator's gpg.conf out, and no agent is started.
constexpr auto gpgFunction = R"sh(
set -o pipefail
secret=$PASSPHRASE
unset PASSPHRASE
crypt() {
  gpg --batch --quiet --no-autostart --no-symkey-cache --pinentry-mode loopback --passphrase-fd 3 "$@" \
    3< <(printf %s "$secret")
}
)sh";

// The keys are the input. Where there are none, nor is that member.
constexpr auto writeScript = R"sh(
tar --create --gzip --dereference --owner=0 --group=0 --mode=go= \
  --transform='s,^\./,,;s,^stdin$,vault/keys,' --directory="$2" . ${3:+--directory=/dev stdin} |
  crypt --symmetric --cipher-algo AES256 --compress-algo none \
    --s2k-digest-algo SHA512 --s2k-count 65011712 >"$1" &&
  sync "$1"
)sh";

// gpg finds that a file was altered only at its end, so it is read through once before anything is unpacked.
constexpr auto readScript = R"sh(
members=$(crypt --status-fd 2 --decrypt <"$1" | tar --list --gzip) || exit
crypt --decrypt <"$1" |
  tar --extract --gzip --no-same-owner --directory="$2" --anchored --exclude=vault/keys || exit
if grep -qx vault/keys <<<"$members"; then
  crypt --decrypt <"$1" | tar --extract --gzip --to-stdout vault/keys
fi
)sh";

constexpr auto manifestScript = R"sh(
crypt --decrypt <"$1" | tar --extract --gzip --to-stdout "$2"
)sh";

Output runWithGpg(const char* script, const QStringList& arguments, const Secret& passphrase,
                  const Secret& input, const Progress& progress)
{
    if (findProgram("gpg").isEmpty()) {
        throw Error("gpg is not installed.", "It encrypts and decrypts backups.",
                    "Install the package gpg, or gnupg2 on Red Hat's family.");
    }
    const QTemporaryDir home;
    Command command{"bash", QStringList{"-c", QString(gpgFunction) + script, "bash"} + arguments};
    command.environment.insert("GNUPGHOME", home.path());
    command.environment.insert("PASSPHRASE", QString::fromUtf8(passphrase.reveal()));
    command.environment.remove("TAR_OPTIONS");
    command.input = QByteArray::fromRawData(input.reveal().data(), input.reveal().size());
    return run(command, progress);
}

} // namespace

void writeArchive(const QString& file, const QString& folder, const Secret& keys, const Secret& passphrase,
                  const Progress& progress)
{
    QTemporaryFile part(file + ".XXXXXX");
    if (!part.open()) {
        throw Error::input("Cannot write " + file + '.', part.errorString() + '.', "Choose another place.");
    }
    const QStringList arguments{part.fileName(), folder, keys.isEmpty() ? "" : "with keys"};
    const Output output = runWithGpg(writeScript, arguments, passphrase, keys, progress);
    if (!output.ok() || ::rename(QFile::encodeName(part.fileName()), QFile::encodeName(file)) != 0) {
        throw Error("The backup was not written.", output.ok() ? qt_error_string() : output.complaint(),
                    "Check the free space, and that no folder has that name.");
    }
}

Secret readArchive(const QString& file, const QString& folder, const Secret& passphrase,
                   const Progress& progress)
{
    if (!QFileInfo(file).isFile() || !QFileInfo(file).isReadable()) {
        throw Error::input(file + " is not a file that can be read.", {},
                           "Choose a file that was written by `hpcdeck backup`.");
    }
    Output output = runWithGpg(readScript, {file, folder}, passphrase, {}, progress);
    if (output.ok()) {
        return Secret(std::move(output.out));
    }
    // gpg's status lines are the same in every language.
    if (!output.err.contains("NEED_PASSPHRASE_SYM")) {
        throw Error::input(file + " is not a backup.", "Nothing has changed.",
                           "Choose a file that was written by `hpcdeck backup`.");
    }
    if (output.err.contains("DECRYPTION_OKAY")) {
        throw Error(file + " cannot be unpacked.", output.complaint().section('\n', -1),
                    "Nothing has changed. Check the free space, and that `hpcdeck backup` wrote it.");
    }
    if (!output.err.contains("PLAINTEXT") && output.err.contains("DECRYPTION_FAILED")) {
        throw Error::input("The passphrase does not open " + file + '.', "Nothing has changed.",
                           "Try again.");
    }
    throw Error::input(file + " is cut off or damaged.", "Nothing has changed.",
                       "Copy it again, or take an earlier backup.");
}

QJsonObject manifestOf(const QString& file, const Secret& passphrase, const Progress& progress)
{
    if (!QFileInfo(file).isFile()) {
        return {};
    }
    const Output output = runWithGpg(manifestScript, {file, manifestFile}, passphrase, {}, progress);
    return output.ok() ? QJsonDocument::fromJson(output.out).object() : QJsonObject();
}

} // namespace hpcdeck::backup
