#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/process.h"
#include "services/credentials/people.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::credentials {
namespace {

constexpr qsizetype longestKeyText = 16'000;

Error noPublicKey(const QString& what)
{
    return Error::input(what, "Nothing has changed.",
                        "Give the user's .pub file, whose one line starts like ssh-ed25519.", "key");
}

Output sshKeygen(const QStringList& arguments, const QString& input)
{
    Command command{"ssh-keygen", arguments + QStringList{"-f", "/dev/stdin"}};
    command.input = input.toUtf8() + '\n';
    return run(command);
}

} // namespace

QString publicKeyIn(const QString& text)
{
    if (text.contains("PRIVATE KEY") || text.contains("PuTTY-User-Key-File")) {
        throw noPublicKey("That is a private key, which must stay with its owner.");
    }
    if (text.size() > longestKeyText) {
        throw noPublicKey("That is too long for a public key.");
    }
    const bool isRfc4716 = text.contains("BEGIN SSH2 PUBLIC KEY");
    const QString plain = isRfc4716 ? QString::fromUtf8(sshKeygen({"-i"}, text.trimmed()).out) : text;
    QStringList lines = plain.split('\n');
    lines.removeIf(
        [](const QString& line) { return line.trimmed().isEmpty() || line.trimmed().startsWith('#'); });
    if (lines.size() > 1) {
        throw noPublicKey("That has several lines, and a public key has one.");
    }
    // Options before it could run a command, and a comment needs no more than these letters.
    static const QRegularExpression key(R"(\A((?:ssh|ecdsa|sk)-[a-z0-9@.-]+ [A-Za-z0-9+/]+=*)(?: (.*))?\z)");
    const QRegularExpressionMatch match = key.match(lines.value(0).simplified());
    if (!match.hasMatch() || !sshKeygen({"-l"}, match.captured(1)).ok()) {
        throw noPublicKey("That is not an SSH public key, or it is incomplete.");
    }
    const QString comment = match.captured(2).remove(QRegularExpression(R"([^\w@.+ -])")).left(80);
    return (match.captured(1) + ' ' + comment).trimmed();
}

QString publicKeyFrom(const QString& given)
{
    const QString path = paths::expanded(given);
    const bool isText = !QFileInfo::exists(path) && (given.contains(" AAAA") || given.contains("-----"));
    return publicKeyIn(isText ? given : readText(path, longestKeyText * 4));
}

} // namespace hpcdeck::credentials
