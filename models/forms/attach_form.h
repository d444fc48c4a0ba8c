#pragma once

#include "models/forms/form_row.h"
#include "models/live/fleet.h"

namespace hpcdeck {

// What an operator has filled in to take in a cluster that exists: by its SSH host, by its Vault reference, or by its folder.
class AttachForm {
public:
    enum Way { ByHost, ByReference, ByFolder };

    // The title and description of each.
    static QList<std::pair<QString, QString>> ways();
    // Those of every way.
    static QList<FormRow> allRows();
    // Those of the chosen way, with their texts.
    QList<FormRow> rows() const;

    // Empty for a field that the chosen way does not have.
    QString value(const QString& id) const;
    bool isComplete() const;
    // Null where another task runs under that name.
    Task* submit(Fleet& fleet) const;

    Way way = ByHost;
    QHash<QString, QString> texts;
};

} // namespace hpcdeck
