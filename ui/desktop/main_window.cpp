#include "ui/desktop/main_window.h"

#include "models/tasks/background.h"
#include "ui/desktop/cluster/cluster_page.h"
#include "ui/desktop/pages/attach_page.h"
#include "ui/desktop/pages/fleet_page.h"
#include "ui/desktop/pages/settings_page.h"
#include "ui/desktop/pages/start_page.h"
#include "ui/desktop/pages/vault_page.h"
#include "ui/desktop/pages/wizard.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/session/notification.h"
#include "ui/desktop/session/presence.h"
#include "ui/desktop/sidebar.h"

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
    resize(1280, 720);
    restoreGeometry(layoutMemory().value("geometry").toByteArray());
    m_wanted = m_wanted.isEmpty() ? layoutMemory().value("cluster").toString() : m_wanted;
    setLayout(row({m_sidebar, m_stack}, 0));

    connect(m_sidebar, &Sidebar::chosen, this, &MainWindow::go);
    connect(m_sidebar, &Sidebar::createRequested, this,
            [this] { openWizard([](Wizard& wizard) { wizard.startNew({}); }); });
    connect(m_sidebar, &Sidebar::attachRequested, this, &MainWindow::openAttach);
    connect(new QShortcut(QKeySequence("Ctrl+Q"), this), &QShortcut::activated, this, &QWidget::close);
    connect(&fleet, &fleet::Fleet::changed, this, &MainWindow::follow);
    followPresence(*this, fleet.watches());
    connect(&fleet, &fleet::Fleet::notice, this, notifyDesktop);
    tasks::inBackground(
        this, [&with = fleet.services()] { return with.store.setting("theme").toString(); }, applyTheme);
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
    if (m_fleet.summary(m_wanted)) {
        go(std::exchange(m_wanted, {}));
    } else if (m_place.isEmpty() && clusters.size() == 1) {
        go(clusters.first().cluster.name);
    } else if (!m_pages.contains(m_place) ||
               m_place == (clusters.isEmpty() ? Sidebar::fleetPlace : startPlace)) {
        go(Sidebar::fleetPlace);
    }
}

void MainWindow::go(const QString& place)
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
        auto* page = new StartPage(m_fleet, m_notice);
        connect(page, &StartPage::createRequested, this, [this](const QString& provider) {
            openWizard([&](Wizard& wizard) { wizard.startNew(provider); });
        });
        connect(page, &StartPage::attachRequested, this, &MainWindow::openAttach);
        return page;
    }
    if (place == Sidebar::fleetPlace) {
        auto* page = new FleetPage(m_fleet);
        connect(page, &FleetPage::clusterChosen, this, &MainWindow::go);
        return page;
    }
    if (place == Sidebar::vaultPlace) {
        auto* page = new VaultPage(m_fleet);
        connect(page, &VaultPage::clusterChosen, this, &MainWindow::go);
        return page;
    }
    if (place == Sidebar::settingsPlace) {
        return makeSettingsPage(m_fleet);
    }
    if (place == wizardPlace || place == attachPlace) {
        FormPage* page =
            place == wizardPlace ? static_cast<FormPage*>(new Wizard(m_fleet)) : new AttachPage(m_fleet);
        connect(page, &FormPage::closed, this,
                [this](const QString& cluster) { go(cluster.isEmpty() ? Sidebar::fleetPlace : cluster); });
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
    if (auto& page = *static_cast<AttachPage*>(pageFor(attachPlace)); !page.holdsUnplacedWork()) {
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
