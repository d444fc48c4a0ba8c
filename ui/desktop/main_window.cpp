#include "ui/desktop/main_window.h"

#include "models/search/places.h"
#include "models/tasks/background.h"
#include "ui/desktop/cluster/cluster_page.h"
#include "ui/desktop/pages/alerts_page.h"
#include "ui/desktop/pages/attach_page.h"
#include "ui/desktop/pages/fleet_page.h"
#include "ui/desktop/pages/settings_page.h"
#include "ui/desktop/pages/start_page.h"
#include "ui/desktop/pages/vault_page.h"
#include "ui/desktop/pages/wizard.h"
#include "ui/desktop/palette_panel.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/session/notification.h"
#include "ui/desktop/session/presence.h"
#include "ui/desktop/shell/shell_page.h"
#include "ui/desktop/sidebar.h"
#include "ui/desktop/tasks/task_tray.h"

#include <QApplication>
#include <QCloseEvent>
#include <QShortcut>

namespace hpcdeck::desktop {
namespace {

constexpr auto startPlace = ":start";
constexpr auto wizardPlace = ":wizard";
constexpr auto attachPlace = ":attach";

} // namespace

MainWindow::MainWindow(fleet::Fleet& fleet, QString cluster, QString notice)
    : m_fleet(fleet), m_wanted(std::move(cluster)), m_notice(std::move(notice))
{
    applyTheme({});
    m_sidebar = new Sidebar;
    m_stack = new QStackedWidget;
    setWindowTitle("hpcdeck");
    setWindowIcon(QIcon(":/icons/hpcdeck.svg"));
    setMinimumSize(900, 600);
    resize(1280, 720);
    restoreGeometry(layoutMemory().value("geometry").toByteArray());
    m_wanted = m_wanted.isEmpty() ? layoutMemory().value("cluster").toString() : m_wanted;
    QVBoxLayout* right = column({m_stack}, 0);
    setLayout(row({m_sidebar, right}, 0));
    m_tray = new TaskTray(fleet, *m_stack);
    right->addWidget(m_tray);

    connect(m_sidebar, &Sidebar::chosen, this, &MainWindow::go);
    connect(m_sidebar, &Sidebar::backRequested, this, &MainWindow::goBack);
    connect(m_sidebar, &Sidebar::searchRequested, this, &MainWindow::openPalette);
    connect(new QShortcut(QKeySequence("Ctrl+Q"), this), &QShortcut::activated, this, &QWidget::close);
    connect(&fleet, &fleet::Fleet::changed, this, &MainWindow::follow);
    followPresence(*this, fleet.watches());
    connect(&fleet, &fleet::Fleet::notice, this, notifyDesktop);
    tasks::inBackground(
        this, [&services = fleet.services()] { return services.store.setting("theme").toString(); },
        applyTheme);
    follow();
}

void MainWindow::follow()
{
    if (!m_fleet.isLoaded()) {
        return;
    }
    const QList<fleet::Summary> clusters = m_fleet.summaries();
    m_sidebar->setClusters(clusters);
    for (const QString& place : m_pages.keys()) {
        if (!place.startsWith(':') && !m_fleet.summary(place)) {
            m_pages.take(place)->deleteLater();
        }
    }
    m_trail.removeIf([this](const tables::Link& trace) { return !m_pages.contains(trace.cluster); });
    m_sidebar->setCanGoBack(!m_trail.isEmpty());
    if (m_fleet.summary(m_wanted)) {
        showPlace(std::exchange(m_wanted, {}));
    } else if (m_place.isEmpty() && clusters.size() == 1) {
        showPlace(clusters.first().cluster.name);
    } else if (!m_pages.contains(m_place) ||
               m_place == (clusters.isEmpty() ? Sidebar::fleetPlace : startPlace)) {
        showPlace(Sidebar::fleetPlace);
    }
}

void MainWindow::go(const QString& place)
{
    if (place != m_place) {
        leaveTrace();
    }
    showPlace(place);
}

void MainWindow::open(const tables::Link& link, actions::Agreement agreement)
{
    if (link.cluster.isEmpty() && search::generalPlaceCalled(link.view) != nullptr) {
        openGeneralPlace(link);
        return;
    }
    tables::Link placed = link;
    placed.cluster = link.cluster.isEmpty() ? m_place : link.cluster;
    if (!link.view.isEmpty()) {
        leaveTrace();
        reveal(placed);
        return;
    }
    go(placed.cluster);
    if (actions::startAboutFinding(m_fleet, placed.cluster, link) != nullptr) {
        return;
    }
    // The cluster may be gone by now.
    if (auto* page = dynamic_cast<ClusterPage*>(m_stack->currentWidget())) {
        page->carryOut(*actions::actionCalled(link.action), agreement);
    }
}

void MainWindow::openShell(const QString& cluster, const QStringList& flags)
{
    const QString place = QString(":shell %1").arg(++m_shellCount, 6);
    auto* page = new ShellPage(cluster, flags);
    m_stack->addWidget(m_pages[place] = page);
    m_shells[place] = page->windowTitle();
    m_sidebar->setShells(m_shells);
    connect(page, &ShellPage::closed, this, [this, page, place, cluster] {
        m_pages.remove(place);
        m_shells.remove(place);
        m_sidebar->setShells(m_shells);
        if (m_place == place) {
            showPlace(m_fleet.summary(cluster) ? cluster : Sidebar::fleetPlace);
        }
        follow();
        page->deleteLater();
    });
    go(place);
}

void MainWindow::openGeneralPlace(tables::Link link)
{
    static const QHash<QString, QString> places{{"vault", Sidebar::vaultPlace},
                                                {"alerts", Sidebar::alertsPlace},
                                                {"accounts", Sidebar::settingsPlace},
                                                {"preferences", Sidebar::settingsPlace}};
    if (link.view == "new") {
        openWizard([&](Wizard& wizard) { wizard.startNew(link.argument); });
    } else if (link.view == "attach") {
        openAttach();
    } else if (const auto start = search::generalPlaceCalled(link.view)->start) {
        start(m_fleet);
    } else if (link.view == "quit") {
        close();
    } else {
        link.cluster = places.value(link.view, Sidebar::fleetPlace);
        leaveTrace();
        reveal(link);
    }
}

void MainWindow::reveal(const tables::Link& link)
{
    showPlace(link.cluster);
    auto* page = dynamic_cast<Destination*>(m_stack->currentWidget());
    if (page != nullptr && m_place == link.cluster) {
        page->reveal(link);
    }
}

void MainWindow::leaveTrace()
{
    constexpr qsizetype longestTrail = 50;
    const auto* page = dynamic_cast<const Destination*>(m_stack->currentWidget());
    tables::Link trace = page != nullptr ? page->location() : tables::Link();
    trace.cluster = m_place;
    if (!m_place.isEmpty()) {
        m_trail << trace;
        m_trail.remove(0, std::max<qsizetype>(m_trail.size() - longestTrail, 0));
        m_sidebar->setCanGoBack(true);
    }
}

void MainWindow::goBack()
{
    if (!m_trail.isEmpty()) {
        reveal(m_trail.takeLast());
    }
    m_sidebar->setCanGoBack(!m_trail.isEmpty());
}

void MainWindow::openPalette()
{
    if (!m_palette || m_palette->isHidden()) {
        m_palette = new PalettePanel(*this, m_fleet, m_place);
    }
}

void MainWindow::showPlace(const QString& place)
{
    // A cluster that has just been made may not be in the list yet.
    const bool isAwaited = !place.startsWith(':') && !m_fleet.summary(place);
    m_wanted = isAwaited ? place : QString();
    m_place = place;
    if (isAwaited || place == Sidebar::fleetPlace) {
        m_place = m_fleet.summaries().isEmpty() ? startPlace : Sidebar::fleetPlace;
    }
    m_sidebar->markCurrent(m_place == startPlace ? Sidebar::fleetPlace : m_place);
    // A cluster's page says by itself what it shows.
    if (m_place.startsWith(':')) {
        m_fleet.setShown({});
    }
    m_stack->setCurrentWidget(pageFor(m_place));
    if (m_shells.contains(m_place)) {
        m_stack->currentWidget()->setFocus();
    }
    m_tray->setPlace(m_place);
    if (m_place == Sidebar::fleetPlace || !m_place.startsWith(':')) {
        layoutMemory().setValue("cluster", m_place.startsWith(':') ? QString() : m_place);
    }
}

QWidget* MainWindow::pageFor(const QString& place)
{
    if (!m_pages.contains(place)) {
        m_stack->addWidget(m_pages[place] = makePage(place));
    }
    return m_pages[place];
}

QWidget* MainWindow::makePage(const QString& place)
{
    if (place == startPlace) {
        return new StartPage(m_fleet, m_notice);
    }
    if (place == Sidebar::fleetPlace) {
        return new FleetPage(m_fleet);
    }
    if (place == Sidebar::alertsPlace) {
        return new AlertsPage(m_fleet);
    }
    if (place == Sidebar::vaultPlace) {
        return new VaultPage(m_fleet);
    }
    if (place == Sidebar::settingsPlace) {
        return new SettingsPage(m_fleet);
    }
    if (place == wizardPlace || place == attachPlace) {
        FormPage* page =
            place == wizardPlace ? static_cast<FormPage*>(new Wizard(m_fleet)) : new AttachPage(m_fleet);
        connect(page, &FormPage::closed, this, [this, place](const QString& cluster) {
            // Back never leads into a form that was closed.
            m_trail.removeIf([&](const tables::Link& trace) { return trace.cluster == place; });
            showPlace(cluster.isEmpty() ? Sidebar::fleetPlace : cluster);
        });
        return page;
    }
    auto* page = new ClusterPage(m_fleet, place);
    connect(page, &ClusterPage::changeRequested, this,
            [this, place] { openWizard([&](Wizard& wizard) { wizard.startChange(place); }); });
    connect(page, &ClusterPage::copyRequested, this,
            [this, place] { openWizard([&](Wizard& wizard) { wizard.startFrom(place); }); });
    return page;
}

// Work that has no cluster's page yet must not be lost from sight, so its form comes back first.
void MainWindow::openWizard(const std::function<void(Wizard&)>& start)
{
    go(wizardPlace);
    if (auto& wizard = *static_cast<Wizard*>(pageFor(wizardPlace)); !wizard.holdsUnplacedWork()) {
        start(wizard);
    }
}

void MainWindow::openAttach()
{
    go(attachPlace);
    if (auto& page = *static_cast<AttachPage*>(pageFor(attachPlace));
        !page.holdsUnplacedWork() && !page.isBeingFilled()) {
        page.start();
    }
}

// An apply is never cut short: the window goes, and the program stays until its work is done.
void MainWindow::closeEvent(QCloseEvent* event)
{
    layoutMemory().setValue("geometry", saveGeometry());
    layoutMemory().sync();
    if (m_fleet.tasks().isWorking()) {
        event->ignore();
        hide();
        m_fleet.leaveUnattended();
        connect(&m_fleet.tasks(), &tasks::TaskQueue::finished, this, [this] {
            if (!m_fleet.tasks().isWorking()) {
                QApplication::exit();
            }
        });
    }
}

} // namespace hpcdeck::desktop
