#pragma once

#include "models/forms/input_tree.h"
#include "services/workflows/create.h"

namespace hpcdeck::forms {

struct FilledForm {
    InputTree tree;
    workflows::CreateRequest basics;
    bool changing = false;
    bool prerequisitesMet = false; // Finding out starts programs, so it is repeated only until they are.
};

struct FormCheck {
    QHash<QString, QString> problems; // Of the basics, by field; under "" what belongs to none.
    QList<catalog::Problem> faults;   // Of the inputs.
    QList<std::pair<InputTree::Typed, QJsonValue>> read;
};

// All that is wrong with a cluster's form. It runs OpenTofu and may read Vault, so it is not for the UI
// thread.
FormCheck checkForm(FilledForm form, Services& services, vault::Vault& vault);

} // namespace hpcdeck::forms
