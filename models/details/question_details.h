#pragma once

#include "services/core/progress.h"

// What every console says of a question, in the same words and order.
namespace hpcdeck::details {

// What the button that agrees says.
QString verbOf(const Question& question);
// And the one that declines.
QString refusalOf(const Question& question);
// "[y] Drain, [o] Overwrite the reasons, [n] Cancel", for a question that has choices.
QString keysOf(const Question& question);
// What will happen, in sentences: the question's own, and then the sum of its plan.
QString outlineOf(const Question& question);
// Its warnings, and then what its plan destroys or replaces.
QStringList lossesOf(const Question& question);
// The heading of those.
QString lossesTitleOf(const Question& question);
// What is destroyed first, and what is added last. Machines and disks come before the rest of their kind.
QList<Change> gravestFirst(QList<Change> changes);

} // namespace hpcdeck::details
