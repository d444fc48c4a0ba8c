#include "services/core/lock.h"

#include "services/core/error.h"

#include <QFile>

#include <fcntl.h>

namespace hpcdeck {

std::optional<Lock> Lock::open(const QString& path, int command)
{
    Descriptor file(::open(QFile::encodeName(path).constData(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    int result = -1;
    while (file && (result = fcntl(file.get(), command, &whole)) != 0 && errno == EINTR) {
    }
    if (result == 0) {
        return Lock(std::move(file));
    }
    if (file && errno == EAGAIN) {
        return std::nullopt;
    }
    throw Error("Cannot lock " + path + '.', qt_error_string(), "Check the folder's permissions, and the free space.");
}

std::optional<Lock> Lock::tryTake(const QString& path)
{
    return open(path, F_OFD_SETLK);
}

Lock Lock::take(const QString& path)
{
    return open(path, F_OFD_SETLKW).value();
}

bool Lock::isHeld(const QString& path)
{
    const Descriptor file(::open(QFile::encodeName(path).constData(), O_RDONLY | O_CLOEXEC));
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return file && fcntl(file.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

} // namespace hpcdeck
