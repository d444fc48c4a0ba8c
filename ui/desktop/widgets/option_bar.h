#pragma once

#include "models/tables/live_table.h"
#include "ui/desktop/widgets/parts.h"

#include <QComboBox>

namespace hpcdeck::desktop {

// A table's options, such as its period. It takes no room where there are none.
class OptionBar : public QWidget {
public:
    explicit OptionBar(tables::LiveTable& table);

    void setOptions(const tables::Options& options);
    // That of the rows which are shown.
    void showPeriod();

private:
    tables::LiveTable& m_table;
    QMap<QString, QComboBox*> m_boxes;
    Text* m_period = nullptr;
};

} // namespace hpcdeck::desktop
