#pragma once

#include "models/tables/table_model.h"
#include "models/tables/table_spec.h"
#include "ui/terminal/page.h"

// What the operator can choose about a table, and is remembered under its name.
namespace hpcdeck::terminal {

// It stays open, at `current`, until Esc.
void openColumnMenu(Deck& deck, const QString& name, const tables::SharedTable& table, int current = 0);
// The ready-made and the saved filters, and saving the current one.
void openFilterMenu(Deck& deck, const QString& name, tables::TableModel& rows,
                    const QList<tables::NamedFilter>& ready);

} // namespace hpcdeck::terminal
