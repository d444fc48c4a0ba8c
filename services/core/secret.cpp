#include "services/core/secret.h"

#include <QRandomGenerator>
#include <QString>

#include <cstring>
#include <sys/resource.h>

namespace hpcdeck {

Secret::Secret(QByteArray&& bytes) : m_bytes(static_cast<size_t>(bytes.size()) + 1, '\0')
{
    std::copy(bytes.cbegin(), bytes.cend(), m_bytes.begin());
    wipe(bytes);
}

Secret::Secret(QString&& text) : Secret(text.toUtf8())
{
    if (text.isDetached()) {
        explicit_bzero(text.data(), static_cast<size_t>(text.size()) * sizeof(QChar));
    }
    text.clear();
}

Secret& Secret::operator=(Secret&& other) noexcept
{
    // The old value leaves with `other`, whose destructor wipes it.
    m_bytes.swap(other.m_bytes);
    return *this;
}

Secret::~Secret()
{
    if (!m_bytes.empty()) {
        explicit_bzero(m_bytes.data(), m_bytes.size());
    }
}

Secret Secret::random()
{
    std::array<quint32, 8> words{};
    QRandomGenerator::system()->generate(words.begin(), words.end());
    Secret secret(QByteArray::fromRawData(reinterpret_cast<const char*>(words.data()), sizeof words).toHex());
    explicit_bzero(words.data(), sizeof words);
    return secret;
}

Secret Secret::copy() const
{
    Secret twin;
    twin.m_bytes = m_bytes;
    return twin;
}

QByteArrayView Secret::reveal() const
{
    return m_bytes.empty() ? QByteArrayView("")
                           : QByteArrayView(m_bytes.data(), static_cast<qsizetype>(m_bytes.size()) - 1);
}

void wipe(QByteArray& bytes)
{
    if (bytes.isDetached()) {
        explicit_bzero(bytes.data(), static_cast<size_t>(bytes.size()));
    }
    bytes.clear();
}

void forbidCoreDumps()
{
    // One byte, not none: the kernel ignores a limit of zero where dumps go to a program, but takes 1 to mean
    // "never".
    rlimit limit{1, 1};
    if (setrlimit(RLIMIT_CORE, &limit) != 0) {
        limit = {0, 0};
        setrlimit(RLIMIT_CORE, &limit);
    }
}

} // namespace hpcdeck
