#pragma once

#include "models/tables/live_table.h"

#include <QComboBox>

namespace hpcdeck::desktop {

// A table's options, such as its period. It takes no room where there are none.
class OptionBar : public QWidget {
public:
    explicit OptionBar(tables::LiveTable& table);

    void setOptions(const tables::Options& options);

private:
    tables::LiveTable& m_table;
    QMap<QString, QComboBox*> m_boxes;
};

} // namespace hpcdeck::desktop
