#include "services/core/lock.h"

#include "services/core/error.h"

#include <QFile>

#include <fcntl.h>

namespace hpcdeck {

namespace {

struct flock byteAt(qint64 slot)
{
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = slot, .l_len = 1};
}

} // namespace

std::optional<Lock> Lock::open(const QString& path, qint64 slot, int command)
{
    Descriptor file(::open(QFile::encodeName(path).constData(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    struct flock range = byteAt(slot);
    int result = -1;
    if (file) {
        do {
            result = fcntl(file.get(), command, &range);
        } while (result != 0 && errno == EINTR);
    }
    if (result == 0) {
        return Lock(std::move(file));
    }
    if (file && errno == EAGAIN) {
        return std::nullopt;
    }
    throw Error("Cannot lock " + path + '.', qt_error_string(),
                "Check the folder's permissions, and the free space.");
}

std::optional<Lock> Lock::tryTake(const QString& path, qint64 slot)
{
    return open(path, slot, F_OFD_SETLK);
}

Lock Lock::take(const QString& path, qint64 slot)
{
    return open(path, slot, F_OFD_SETLKW).value();
}

bool Lock::isHeld(const QString& path, qint64 slot)
{
    const Descriptor file(::open(QFile::encodeName(path).constData(), O_RDONLY | O_CLOEXEC));
    struct flock range = byteAt(slot);
    return file && fcntl(file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

} // namespace hpcdeck
