#include "services/slurm/runs/field_reader.h"

#include "services/core/error.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

#include <QRandomGenerator>

namespace hpcdeck::slurm {

QByteArray newSeparator()
{
    return '|' + QByteArray::number(QRandomGenerator::system()->bounded(1 << 21, 1 << 25), 36);
}

FieldReader::FieldReader(QByteArrayView text, QByteArray separator, const char* program)
    : m_text(viewOf(text)), m_separator(std::move(separator)), m_program(program)
{
}

bool FieldReader::next(std::span<std::string_view> fields)
{
    const size_t start = m_text.find_first_not_of("\r\n");
    if (start == std::string_view::npos) {
        return false;
    }
    m_text.remove_prefix(start);

    const bool startsWithId = m_text.front() >= '0' && m_text.front() <= '9';
    const std::string_view separator = viewOf(m_separator);
    for (std::string_view& field : fields) {
        const size_t end = m_text.find(separator);
        if (end == std::string_view::npos || !startsWithId) {
            throw Error("Slurm's answer cannot be read.", "The list of jobs is cut off or garbled.",
                        QString("Run `%1` on the cluster to see what it prints.").arg(m_program));
        }
        field = m_text.substr(0, end);
        m_text.remove_prefix(end + separator.size());
    }
    return true;
}

const QString& FieldReader::shared(std::string_view field)
{
    const auto [place, isNew] = m_texts.try_emplace(field);
    if (isNew) {
        place->second = textOf(field);
    }
    return place->second;
}

qint64 epochOf(std::string_view field)
{
    return numberOf<quint32>(field).value_or(0);
}

} // namespace hpcdeck::slurm
