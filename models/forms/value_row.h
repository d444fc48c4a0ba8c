#pragma once

#include "models/forms/input_tree.h"

namespace hpcdeck::forms {

// The row that edits one value: its editor, text, placeholder and verbs.
FormRow valueRow(const InputTree& tree, const InputNode& node);

} // namespace hpcdeck::forms
