#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/widgets/links.h"

#include <QPointer>
#include <QStackedWidget>

namespace hpcdeck::desktop {

class AttachPage;
class Sidebar;
class TaskTray;
class Wizard;

// The sidebar, and whichever page is chosen in it. A page is built when it is first shown.
class MainWindow : public QWidget, public LinkOpener {
public:
    // It opens on `cluster`, if given. `notice` says why there is none yet.
    explicit MainWindow(fleet::Fleet& fleet, QString cluster = {}, QString notice = {});

    // A cluster's name, or one of the sidebar's other places.
    void go(const QString& place);
    void open(const tables::Link& link, actions::Agreement agreement) override;
    void openShell(const QString& cluster, const QStringList& flags) override;

private:
    void follow();
    void showPlace(const QString& place);
    // The link's cluster is a place.
    void reveal(const tables::Link& link);
    void openGeneralPlace(tables::Link link);
    // Notes what is on screen, for Back.
    void leaveTrace();
    void goBack();
    void openPalette();
    QWidget* pageFor(const QString& place);
    QWidget* makePage(const QString& place);
    void openWizard(const std::function<void(Wizard&)>& start);
    void openAttach();
    void closeEvent(QCloseEvent* event) override;

    fleet::Fleet& m_fleet;
    Sidebar* m_sidebar;
    QStackedWidget* m_stack;
    TaskTray* m_tray;
    QMap<QString, QString> m_shells; // The titles of the open terminals, by their places.
    int m_shellCount = 0;
    QPointer<QWidget> m_palette;
    QHash<QString, QWidget*> m_pages;
    QList<tables::Link> m_trail;
    QString m_place;
    QString m_wanted;
    QString m_notice;
};

} // namespace hpcdeck::desktop
