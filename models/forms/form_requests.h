#pragma once

#include "models/forms/input_tree.h"
#include "services/workflows/change.h"
#include "services/workflows/create.h"

// What a filled form asks of the workflows.
namespace hpcdeck::forms {

workflows::CreateRequest createRequest(const workflows::CreateRequest& basics, const InputTree& tree);
// Only what differs from the `original` values.
workflows::ChangeRequest changeRequest(const QString& cluster, const InputTree& tree,
                                       const QJsonObject& original);

} // namespace hpcdeck::forms
