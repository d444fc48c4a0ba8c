#pragma once

#include "models/forms/input_tree.h"
#include "services/workflows/create.h"

namespace hpcdeck {

struct FormCheck {
    QHash<QString, QString> problems; // Of the basics, by field; under "" what belongs to none.
    QList<Problem> faults;            // Of the inputs.
    QList<std::pair<InputTree::Typed, QJsonValue>> read;
};

// All that is wrong with a cluster's form. It runs OpenTofu and may read Vault, so it is not for the UI thread.
FormCheck checkForm(InputTree tree, const CreateRequest& basics, bool changing, Services& with, Vault& vault);

} // namespace hpcdeck
