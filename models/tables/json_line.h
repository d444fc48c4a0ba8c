#pragma once

#include <QDateTime>

#include <optional>

namespace hpcdeck::tables {

// Writes one flat JSON object at the end of a text. It is for a table of very many rows, which QJsonObject
// is slow to write. The keys must be plain ASCII.
class JsonLine {
public:
    explicit JsonLine(QByteArray& text) : m_text(text) { m_text += '{'; }
    ~JsonLine() { m_text += '}'; }

    void add(QByteArrayView key, const QString& value);
    void add(QByteArrayView key, std::optional<qint64> value);
    void add(QByteArrayView key, const QDateTime& time);
    void addOrNull(QByteArrayView key, const QString& value);

private:
    void addRaw(QByteArrayView key, QByteArrayView value);

    QByteArray& m_text;
};

} // namespace hpcdeck::tables
