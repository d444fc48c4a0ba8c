#pragma once

#include "models/forms/cluster_form.h"

namespace hpcdeck {

// A form, worked by the ids of its rows. A step throws, with the ids that there are, where its row is
// missing.
class FormDriver {
public:
    // Adds the folder to the catalog, and opens its form for a cluster called "lab".
    FormDriver(Services& services, const QString& source);
    explicit FormDriver(Services& services) : form(services) {}

    forms::FormRow row(const QString& id) const;
    QStringList ids(forms::FormRow::Kind kind) const;
    void type(const QString& id, const QString& text);
    void add(const QString& id, const QString& key = {}) { form.add(row(id + " add"), key); }
    void apply(const QString& id, forms::Verb verb);
    // Opens every section and group.
    void openAll();
    // These wait for the check.
    void settle() const;
    QString problem(const QString& id) const;
    // As exported.
    QJsonObject values(const QString& file);

    forms::ClusterForm form;
};

} // namespace hpcdeck
