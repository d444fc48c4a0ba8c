#include "ui/desktop/cluster/cluster_page.h"

#include "models/details/cluster_details.h"
#include "services/maintenance/logs.h"
#include "ui/desktop/cluster/credentials_tab.h"
#include "ui/desktop/cluster/job_tab.h"
#include "ui/desktop/cluster/log_tab.h"
#include "ui/desktop/cluster/nodes_tab.h"
#include "ui/desktop/cluster/overview_tab.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/widgets/icons.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/settings_form.h"

#include <QShortcut>
#include <QTabBar>

namespace hpcdeck::desktop {

ClusterPage::ClusterPage(fleet::Fleet& fleet, const QString& name)
    : m_fleet(fleet), m_name(name), m_mark(new Mark), m_health(new Text({}, "", false)),
      m_where(new Text({}, "muted", false)), m_age(new Text({}, "muted", false)), m_stale(new Text),
      m_tabs(new QTabWidget)
{
    setObjectName("cluster " + name);
    m_stale->setObjectName("stale");
    m_age->setObjectName("age");
    auto* clock = new QTimer(this);
    clock->callOnTimeout(this, &ClusterPage::showAge);
    clock->start(std::chrono::seconds(1));
    const auto refresh = [this] { m_fleet.refreshNow(m_name); };
    connect(new QShortcut(QKeySequence::Refresh, this), &QShortcut::activated, this, refresh);
    m_staleMark = new Mark;
    m_retry = button("Try now", refresh);
    m_start = button(
        "Start", [this] { actions::start(m_fleet, m_name, actions::Agreement::Given); }, "primary");
    QHBoxLayout* stale = row({m_staleMark, m_stale, m_retry, m_start});
    stale->setStretch(1, 1);
    m_staleCard = card(stale, "alert");

    m_terminal = button("Open terminal", [this] { openShell(this, m_name, {}); });
    QPushButton* manage = menuButton("Manage", [this](QMenu& menu) {
        addClusterActions(menu, m_fleet.summary(m_name).value_or(fleet::Summary()).cluster);
    });
    for (QPushButton* one : {m_terminal, manage}) {
        one->setIcon(iconFor(one->text()));
    }
    auto* title = new Text(name, "title", false);
    title->setMaximumWidth(260);
    QHBoxLayout* heading = row({title, m_mark, m_health, m_where, m_age, m_terminal, manage});
    heading->setStretchFactor(m_where, 1);

    // What comes and goes is below the tabs, which give way to it and so never move.
    m_tabs->setAccessibleName("Views");
    m_tabs->tabBar()->setAccessibleName("Views");
    m_tabs->setMinimumHeight(3 * margin);
    m_tabs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    QVBoxLayout* layout = column({heading, m_tabs, m_staleCard});
    layout->setStretchFactor(m_tabs, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);

    addViews();
    showView(lastViewOf(name));
    connect(m_tabs, &QTabWidget::currentChanged, this, &ClusterPage::followChoice);
    connect(&fleet, &fleet::Fleet::changed, this, &ClusterPage::present);
}

void ClusterPage::resizeEvent(QResizeEvent* /*event*/)
{
    constexpr int roomForIcons = 940;
    for (int index = 0; index < m_tabs->count(); ++index) {
        m_tabs->setTabIcon(index, width() >= roomForIcons ? iconFor(m_tabs->tabText(index)) : QIcon());
    }
}

void ClusterPage::carryOut(const actions::ClusterAction& action, actions::Agreement agreement)
{
    using Opens = actions::ClusterAction::Opens;
    switch (action.opens) {
    case Opens::Nothing: action.start(m_fleet, m_name, agreement); break;
    case Opens::ChangeForm: Q_EMIT changeRequested(); break;
    case Opens::CopyForm: Q_EMIT copyRequested(); break;
    case Opens::Shell: openShell(this, m_name, {}); break;
    case Opens::AdminShell: openShell(this, m_name, {"--admin"}); break;
    case Opens::SetUpLog: openLink(this, {.view = "log", .key = maintenance::setUpLog}); break;
    case Opens::ControllerLog: openLink(this, {.view = "log", .key = maintenance::controllerLog}); break;
    }
}

void ClusterPage::addViews()
{
    QMap<tables::Group, ViewGroup*> groups;
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        const ViewGroup::Maker make = makerOf(view);
        if (!make) {
            continue;
        }
        ViewGroup*& group = groups[view.group];
        if (group == nullptr) {
            group = new ViewGroup;
            connect(group, &ViewGroup::chosen, this, &ClusterPage::followChoice);
            const int number = m_tabs->addTab(group, titleOf(view.group)) + 1;
            const auto* shortcut = new QShortcut(QKeySequence(QString("Ctrl+%1").arg(number)), this);
            connect(shortcut, &QShortcut::activated, this, [this, number] { showNthTab(number); });
        }
        group->addView(view, make);
    }
}

ViewGroup::Maker ClusterPage::makerOf(const tables::ViewSpec& view)
{
    const QHash<QString, ViewGroup::Maker> madeByHand{
        {"overview", [this] { return new OverviewTab(m_fleet, m_name); }},
        // The map lies above the nodes' table, and is no view of its own.
        {"nodes", [this, &view] { return new NodesTab(m_fleet, m_name, *view.table); }},
        {"job", [this] { return new JobTab(m_fleet, m_name); }},
        {"log", [this] { return new LogTab(m_fleet, m_name); }},
        {"credentials", [this] { return new CredentialsTab(m_fleet, m_name); }},
        {"settings",
         [this] {
             return scrolling(box(column({card(column({new SettingsForm(m_fleet, m_name)})), Stretch()})));
         }},
    };
    if (view.table == nullptr || madeByHand.contains(view.name)) {
        return madeByHand.value(view.name);
    }
    return [this, &view] { return new PlainTableTab(m_fleet, m_name, *view.table); };
}

// The number counts the tabs that are shown.
void ClusterPage::showNthTab(int number)
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (m_tabs->isTabVisible(index) && --number == 0) {
            m_tabs->setCurrentIndex(index);
            return;
        }
    }
}

void ClusterPage::showView(const QString& view)
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (group(index).choose(view)) {
            m_tabs->setCurrentIndex(index);
        }
    }
    followChoice();
}

void ClusterPage::reveal(const tables::Link& link)
{
    showView(link.view == "map" ? "nodes" : link.view);
    if (ClusterTab* tab = currentGroup().showCurrent()) {
        tab->reveal(link);
    }
}

tables::Link ClusterPage::location() const
{
    const ClusterTab* tab = currentGroup().showCurrent();
    tables::Link link = tab != nullptr ? tab->location() : tables::Link();
    link.view = currentGroup().current().name;
    return link;
}

void ClusterPage::followChoice()
{
    if (!currentGroup().current().isPage) {
        rememberView(m_name, currentGroup().current().name);
    }
    present();
}

void ClusterPage::showAge()
{
    if (isVisible()) {
        m_age->put(details::ageOf(m_fleet.watch(m_name).get()));
    }
}

void ClusterPage::present()
{
    const std::optional<fleet::Summary> summary = m_fleet.summary(m_name);
    if (!isVisible() || !summary) {
        return;
    }
    const std::shared_ptr<fleet::Watch> watch = m_fleet.watch(m_name);
    m_mark->setTone(summary->health().tone);
    m_health->put(summary->health().text);
    m_where->put("·  " + details::placeOf(summary->cluster));
    showAge();
    m_terminal->setVisible(summary->can(cluster::Ability::LogIn));
    m_stale->put(details::stalenessOf(*summary, watch.get()));
    m_staleCard->setVisible(!m_stale->text().isEmpty());
    m_staleMark->setTone(summary->isResting() ? tables::Tone::Muted : tables::Tone::Warning);
    setRole(m_staleCard, "role", summary->isResting() ? "notice" : "alert");
    m_retry->setVisible(!summary->isResting());
    m_start->setVisible(summary->isResting());
    m_terminal->setEnabled(!summary->isResting());

    for (int index = 0; index < m_tabs->count(); ++index) {
        const bool applies = group(index).offerViewsOf(summary->cluster);
        if (applies != m_tabs->isTabVisible(index)) {
            m_tabs->setTabVisible(index, applies);
        }
    }
    const tables::ViewSpec& view = currentGroup().current();
    m_fleet.setShown(m_name, view.queries());
    if (ClusterTab* tab = currentGroup().showCurrent()) {
        tab->present(*summary, view.table != nullptr ? m_fleet.viewForTables(m_name) : m_fleet.view(m_name));
    }
}

} // namespace hpcdeck::desktop
