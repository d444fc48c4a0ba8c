#pragma once

#include <QDateTime>
#include <QVarLengthArray>

#include <optional>

namespace hpcdeck::tables {

// Writes one flat JSON object at the end of a text. It is for a table of very many rows, which QJsonObject
// is slow to write. The keys must be plain ASCII.
class JsonLine {
public:
    explicit JsonLine(QByteArray& text) : m_text(text) {}
    ~JsonLine() { m_text.append(m_line.constData(), m_line.size()).append('}'); }

    void add(QByteArrayView key, const QString& value);
    void add(QByteArrayView key, std::optional<qint64> value);
    void add(QByteArrayView key, const QDateTime& time);
    void addOrNull(QByteArrayView key, const QString& value);

private:
    void append(QByteArrayView bytes) { m_line.append(bytes.data(), bytes.size()); }
    void addRaw(QByteArrayView key, QByteArrayView value);

    QByteArray& m_text;
    QVarLengthArray<char, 1024> m_line{'{'};
};

} // namespace hpcdeck::tables
