#pragma once

#include "models/forms/input_tree.h"

// A collection of objects as a table: one row an element, and one cell a member.
namespace hpcdeck::forms {

// Those of the hint where it fits the element's type; small objects make a table without one. Empty for no
// table.
QJsonArray columnsFor(const catalog::Type& element, const QJsonArray& hinted);
// Empty where some member holds more than a cell can edit.
QList<FormRow> cellsOf(const InputTree& tree, const InputNode& element, const QJsonArray& columns);
// The row that goes above the first of a collection's elements.
FormRow titlesRow(const FormRow& collection, const FormRow& element);

} // namespace hpcdeck::forms
