#pragma once

#include "services/core/form.h"
#include "ui/desktop/widgets/parts.h"
#include <QLineEdit>

namespace hpcdeck::desktop {

// The button that fills the line in from a list, a calendar or the file system. Null for a field that has
// none.
QPushButton* pickerFor(const FormField& field, QLineEdit* line);

} // namespace hpcdeck::desktop
