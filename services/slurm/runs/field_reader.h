#pragma once

#include <QString>

#include <span>
#include <string_view>
#include <unordered_map>

namespace hpcdeck::slurm {

// Short, as a day's jobs have millions of them, and still nothing that a job's name could guess.
QByteArray newSeparator();

// Reads records whose fields each end with a separator. A field may hold line breaks.
class FieldReader {
public:
    // `program` has printed the text.
    FieldReader(QByteArrayView text, QByteArray separator, const char* program);

    // Fills in the next record, whose first field is a job's id. False at the end, and it throws for one
    // that is cut off.
    bool next(std::span<std::string_view> fields);

    // Like texts share their memory.
    const QString& shared(std::string_view field);

private:
    std::string_view m_text;
    QByteArray m_separator;
    const char* m_program;
    std::unordered_map<std::string_view, QString> m_texts;
};

// A time that was printed as seconds since the epoch; 0 for "Unknown" and the like.
qint64 epochOf(std::string_view field);

} // namespace hpcdeck::slurm
