#pragma once

#include "models/details/cluster_details.h"
#include "ui/desktop/widgets/parts.h"
#include <QProgressBar>

namespace hpcdeck::desktop {

// One figure, with a link to the rows behind it.
class StatTile : public QFrame {
public:
    explicit StatTile(const details::Figure& figure);
    void setFigure(const details::Figure& figure);

private:
    Text* m_value;
    Text* m_note;
    QProgressBar* m_share;
};

} // namespace hpcdeck::desktop
