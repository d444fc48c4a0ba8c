#pragma once

#include <QByteArrayView>
#include <QList>
#include <QString>

#include <functional>
#include <string_view>
#include <unordered_map>

// The Key=Value text of `scontrol show`, which quotes nothing.
namespace hpcdeck::slurm {

// Cuts the text into records, each starting with `firstKey`=. Throws where it is something else, or cut off.
QList<QByteArrayView> splitRecords(QByteArrayView text, std::string_view firstKey);

// Calls `visit` for each field. A value runs to the next key on its line; that of a free-text key such as
// Reason takes the rest of the line, and the lines that continue it, as they are.
void forEachField(QByteArrayView record,
                  const std::function<void(std::string_view key, std::string_view value)>& visit);

// All fields that have a value, for showing.
QList<std::pair<QString, QString>> fieldsOf(QByteArrayView record);

// The fields of a record that is rare enough to be read the slow way.
class Fields {
public:
    explicit Fields(QByteArrayView record)
    {
        forEachField(record,
                     [this](std::string_view key, std::string_view value) { m_values.emplace(key, value); });
    }
    std::string_view operator[](std::string_view key) const
    {
        return m_values.contains(key) ? m_values.at(key) : std::string_view();
    }

private:
    std::unordered_map<std::string_view, std::string_view> m_values;
};

// Null for Slurm's ways of saying "none".
QString textOf(std::string_view value);

} // namespace hpcdeck::slurm
