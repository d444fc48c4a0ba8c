#pragma once

#include <QFileInfo>
#include <QJsonObject>
#include <QStringList>

#include <functional>

namespace hpcdeck {

// Makes the folder and its parents, closes it to other users, and returns it.
QString makePrivateFolder(const QString& path);

// Replaces the file whole or not at all. Only the user can read it.
void writeFile(const QString& path, QByteArrayView content);

// Refuses a file larger than `limit` bytes.
QByteArray readFile(const QString& path, qint64 limit = 64 << 20);

// Reads text as editors save it: UTF-8 or, by its byte order mark, UTF-16; any line ends.
QString readText(const QString& path, qint64 limit = 4 << 20);

// Refuses what is not UTF-8, as OpenTofu does.
QString readUtf8(const QString& path, qint64 limit);

// These throw, with file and line, where it is no JSON object.
QJsonObject parseJsonObject(const QString& text, const QString& file);
QJsonObject readJsonObject(const QString& path);

// Visits all that is under a folder, which may be a resource: a folder before what it holds, and following
// links. Entries that match a wildcard in `except` are left out at any depth.
void walkFolder(const QString& folder, const QStringList& except,
                const std::function<void(const QFileInfo&)>& visit);
// A short name for the names and contents of its files.
QString digestOfFolder(const QString& folder);
// Copies what `walkFolder` visits.
void copyFolder(const QString& from, const QString& to, const QStringList& except = {});

// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int descriptor = -1) : m_descriptor(descriptor) {}
    Descriptor(Descriptor&& other) noexcept : m_descriptor(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return m_descriptor; }
    int release() { return std::exchange(m_descriptor, -1); }
    explicit operator bool() const { return m_descriptor >= 0; }

private:
    int m_descriptor;
};

// An empty private file to append to, in place of any that was there.
Descriptor createLogFile(const QString& path);

} // namespace hpcdeck
