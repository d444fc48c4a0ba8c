#pragma once

#include "models/tables/table_model.h"

#include <QLineEdit>
#include <QStringListModel>

namespace hpcdeck::desktop {

// A table's filter, which applies and completes as it is typed.
class FilterEdit : public QLineEdit {
public:
    FilterEdit(tables::TableModel& model, const QString& example);

private:
    void followRows();

    tables::TableModel& m_model;
    QStringListModel m_completions;
    bool m_wasTyped = false; // A refresh opens no list of completions.
};

} // namespace hpcdeck::desktop
