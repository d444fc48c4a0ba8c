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
    static constexpr auto alertsPlace = ":alerts";
    static constexpr auto vaultPlace = ":vault";
    static constexpr auto settingsPlace = ":settings";

    Sidebar();
    void setClusters(const QList<fleet::Summary>& clusters);
    // The titles of the open terminals, by their places.
    void setShells(const QMap<QString, QString>& shells);
    void markCurrent(const QString& place);
    void setCanGoBack(bool can) { m_back->setEnabled(can); }

Q_SIGNALS:
    void chosen(const QString& place);
    void backRequested();
    void searchRequested();

private:
    void showMenu(const QPoint& at);
    void addPlace(const QString& title, const QString& place, const QIcon& icon);

    QListWidget* m_list;
    QToolButton* m_back;
    QList<Cluster> m_clusters;
    QStringList m_names{":none"};
    QMap<QString, QString> m_shells;
    QString m_current;
};

} // namespace hpcdeck::desktop
