#pragma once

#include "models/fleet/fleet.h"

#include <QFrame>
#include <QListWidget>
#include <QToolButton>

namespace hpcdeck::desktop {

// The places of the window: each cluster with its health mark, and the pages that are about all of them.
class Sidebar : public QFrame {
    Q_OBJECT

public:
    // No cluster can have these names.
    static constexpr auto fleetPlace = ":fleet";
    static constexpr auto vaultPlace = ":vault";
    static constexpr auto settingsPlace = ":settings";

    Sidebar();
    void setClusters(const QList<fleet::Summary>& clusters);
    void markCurrent(const QString& place);
    void setCanGoBack(bool can) { m_back->setEnabled(can); }

Q_SIGNALS:
    void chosen(const QString& place);
    void backRequested();
    void searchRequested();

private:
    void showMenu(const QPoint& at);
    QListWidgetItem* addPlace(const QString& title, const QString& place);

    QListWidget* m_list;
    QToolButton* m_back;
    QList<Cluster> m_clusters;
    QStringList m_names{":none"};
    QString m_current;
};

} // namespace hpcdeck::desktop
