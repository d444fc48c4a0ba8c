#pragma once

#include "services/core/files.h"

#include <optional>

namespace hpcdeck {

// An exclusive lock on a file. A child that is handed the descriptor holds the same lock, until the last
// holder ends. One file has any number of locks, told apart by `slot`.
//
// QLockFile cannot be handed to a child, and guesses from a process id whether its holder lives.
class Lock {
public:
    // Empty where someone else holds it.
    static std::optional<Lock> tryTake(const QString& path, qint64 slot = 0);
    static Lock take(const QString& path, qint64 slot = 0);
    // Asks without taking, so that looking never makes another's attempt fail.
    static bool isHeld(const QString& path, qint64 slot = 0);

    int descriptor() const { return m_file.get(); }

private:
    explicit Lock(Descriptor file) : m_file(std::move(file)) {}
    static std::optional<Lock> open(const QString& path, qint64 slot, int command);

    Descriptor m_file;
};

} // namespace hpcdeck
