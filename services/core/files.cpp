#include "services/core/files.h"

#include "services/core/error.h"
#include <QCryptographicHash>

#include <QDir>
#include <QJsonDocument>
#include <QLocale>
#include <QSaveFile>
#include <QTextStream>

#include <QStringDecoder>
#include <fcntl.h>
#include <unistd.h>

namespace hpcdeck {

QString makePrivateFolder(const QString& path)
{
    if (QFileInfo(path).isDir()) {
        return path;
    }
    if (!QDir().mkpath(path) ||
        !QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner)) {
        throw Error("Cannot make the folder " + path + '.', qt_error_string(),
                    "Check its parent's permissions, and the free space.");
    }
    return path;
}

void writeFile(const QString& path, QByteArrayView content)
{
    // commit() does not notice that its own flush failed, and would put an empty file in place on a full
    // disk.
    QSaveFile file(path);
    if (!file.open(QFile::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) ||
        file.write(content.data(), content.size()) != content.size() || !file.flush() || !file.commit()) {
        throw Error("Cannot write " + path + '.', file.errorString(),
                    "Check the folder's permissions, and the free space.");
    }
}

QByteArray readFile(const QString& path, qint64 limit)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly)) {
        throw Error::input("Cannot read " + path + '.', file.errorString(),
                           "Check the path and its permissions.");
    }
    // A pipe has no size to ask for.
    QByteArray content;
    while (content.size() <= limit) {
        const QByteArray piece = file.read(1 << 16);
        if (piece.isEmpty()) {
            break;
        }
        content += piece;
    }
    if (content.size() > limit) {
        throw Error::input(path + " is too large.",
                           "The limit is " + QLocale::c().formattedDataSize(limit, 0) + '.',
                           "Check that this is the file you meant.");
    }
    return content;
}

QString readText(const QString& path, qint64 limit)
{
    return QTextStream(readFile(path, limit)).readAll().replace("\r\n", "\n").replace('\r', '\n');
}

QString readUtf8(const QString& path, qint64 limit)
{
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = decoder(readFile(path, limit));
    if (decoder.hasError()) {
        throw Error::input(path + " is not UTF-8.", {}, "Save it as UTF-8, and try again.");
    }
    return text.replace("\r\n", "\n").replace('\r', '\n');
}

QJsonObject parseJsonObject(const QString& text, const QString& file)
{
    QJsonParseError problem;
    const QJsonDocument json = QJsonDocument::fromJson(text.toUtf8(), &problem);
    if (!json.isObject()) {
        const qsizetype line = text.toUtf8().left(problem.offset).count('\n') + 1;
        throw Error::input(QString("%1:%2 is not a JSON object.").arg(file).arg(line),
                           json.isNull() ? problem.errorString() + '.' : QString(),
                           "Correct that line, and try again.");
    }
    return json.object();
}

QJsonObject readJsonObject(const QString& path)
{
    return parseJsonObject(readText(path), path);
}

void walkFolder(const QString& folder, const QStringList& except,
                const std::function<void(const QFileInfo&)>& visit)
{
    const QDir parent(folder);
    for (const QFileInfo& entry :
         parent.entryInfoList(QDir::Files | QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot)) {
        const bool leadsBackUp =
            entry.isSymLink() && (parent.canonicalPath() + '/').startsWith(entry.canonicalFilePath() + '/');
        if (QDir::match(except, entry.fileName()) || leadsBackUp) {
            continue;
        }
        visit(entry);
        if (entry.isDir()) {
            walkFolder(entry.filePath(), except, visit);
        }
    }
}

QString digestOfFolder(const QString& folder)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    walkFolder(folder, {}, [&](const QFileInfo& entry) {
        hash.addData(entry.filePath().mid(folder.size()).toUtf8() + '\0');
        hash.addData(entry.isDir() ? QByteArray() : readFile(entry.filePath()));
    });
    return hash.result().toHex().left(16);
}

void copyFolder(const QString& from, const QString& to, const QStringList& except)
{
    makePrivateFolder(to);
    const QDir source(from);
    walkFolder(from, except, [&](const QFileInfo& entry) {
        const QString copy = to + '/' + source.relativeFilePath(entry.absoluteFilePath());
        if (entry.isDir()) {
            makePrivateFolder(copy);
            return;
        }
        writeFile(copy, readFile(entry.filePath()));
        if (entry.isExecutable()) {
            QFile::setPermissions(copy, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        }
    });
}

Descriptor createLogFile(const QString& path)
{
    constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    Descriptor file(::open(QFile::encodeName(path).constData(), flags, 0600));
    if (!file) {
        throw Error("Cannot write " + path + '.', qt_error_string(),
                    "Check the folder's permissions, and the free space.");
    }
    return file;
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept
{
    const Descriptor old(std::exchange(m_descriptor, other.release()));
    return *this;
}

Descriptor::~Descriptor()
{
    if (m_descriptor >= 0) {
        ::close(m_descriptor);
    }
}

} // namespace hpcdeck
