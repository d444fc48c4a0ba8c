#pragma once

#include <QByteArray>

#include <vector>

namespace hpcdeck {

// A password, key or token. It converts to nothing, so it cannot be printed or logged by accident, and it
// wipes itself. It cannot be copied either, which keeps it out of QVariant and so out of every model.
class Secret {
public:
    Secret() = default;
    // Takes the bytes, and wipes the source unless someone else shares it.
    explicit Secret(QByteArray&& bytes);
    explicit Secret(QString&& text);
    Secret(Secret&& other) noexcept = default;
    Secret& operator=(Secret&& other) noexcept;
    Secret(const Secret&) = delete;
    Secret& operator=(const Secret&) = delete;
    ~Secret();

    // 256 random bits, as hexadecimal text.
    static Secret random();

    Secret copy() const;
    bool isEmpty() const { return m_bytes.size() <= 1; }
    bool operator==(const Secret& other) const { return m_bytes == other.m_bytes; }

    // For the one call that hands the secret to its destination. The view ends in a NUL, and lives as long as
    // the secret.
    QByteArrayView reveal() const;

private:
    std::vector<char> m_bytes;
};

// Overwrites a buffer that has held a secret, unless someone else shares it.
void wipe(QByteArray& bytes);

// Keeps this process's memory out of core dumps.
void forbidCoreDumps();

} // namespace hpcdeck
