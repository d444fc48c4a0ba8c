#pragma once

#include "models/fleet/fleet.h"

#include <QStackedWidget>

namespace hpcdeck::desktop {

class AttachPage;
class Sidebar;
class Wizard;

// The sidebar, and whichever page is chosen in it. A page is built when it is first shown.
class MainWindow : public QWidget {
public:
    // It opens on `cluster`, if given. `notice` says why there is none yet.
    explicit MainWindow(fleet::Fleet& fleet, QString cluster = {}, QString notice = {});

    // A cluster's name, or one of the sidebar's other places.
    void go(const QString& place);

private:
    void follow();
    QWidget* pageFor(const QString& place);
    QWidget* makePage(const QString& place);
    void openWizard(const std::function<void(Wizard&)>& start);
    void openAttach();
    void closeEvent(QCloseEvent* event) override;

    fleet::Fleet& m_fleet;
    Sidebar* m_sidebar;
    QStackedWidget* m_stack;
    QHash<QString, QWidget*> m_pages;
    QString m_place;
    QString m_wanted;
    QString m_notice;
};

} // namespace hpcdeck::desktop
