#pragma once

#include "models/fleet/fleet.h"
#include "models/forms/form_row.h"

namespace hpcdeck::forms {

// What an operator has filled in to take in a cluster that exists: by its SSH host, by its Vault reference,
// or by its folder.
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
    tasks::Task* submit(fleet::Fleet& fleet) const;

    Way way = ByHost;
    QHash<QString, QString> texts;
};

} // namespace hpcdeck::forms
