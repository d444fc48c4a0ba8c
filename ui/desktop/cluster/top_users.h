#pragma once

#include "models/details/cluster_details.h"
#include "ui/desktop/widgets/parts.h"
#include <QProgressBar>

namespace hpcdeck::desktop {

// Who holds the most CPUs now. A name leads to that user's jobs.
class TopUsers : public QWidget {
public:
    TopUsers();

    void setUsers(const QList<details::Figure>& users);

private:
    struct Line {
        QWidget* whole;
        QPushButton* name;
        Text* amount;
        QProgressBar* share;
    };

    QList<details::Figure> m_users;
    QList<Line> m_lines;
    Text* m_none;
};

} // namespace hpcdeck::desktop
