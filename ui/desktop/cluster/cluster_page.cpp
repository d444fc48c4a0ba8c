#include "ui/desktop/cluster/cluster_page.h"

#include "models/live/briefing.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "ui/desktop/cluster/credentials_tab.h"
#include "ui/desktop/cluster/nodes_tab.h"
#include "ui/desktop/cluster/overview_tab.h"
#include "ui/desktop/cluster/table_tabs.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/session/terminal.h"
#include "ui/desktop/widgets/settings_form.h"

#include <QShortcut>

namespace hpcdeck {

ClusterPage::ClusterPage(Fleet& fleet, const QString& name)
    : m_fleet(fleet), m_name(name), m_mark(new Mark), m_health(new Text({}, "", false)), m_where(new Text({}, "muted", false)),
      m_stale(new Text), m_login(new QuestionPanel), m_loginCard(card(column({m_login}), "notice")), m_tabs(new QTabWidget)
{
    setObjectName("cluster " + name);
    m_stale->setObjectName("stale");
    const auto refresh = [this] { m_fleet.watch(m_name) ? m_fleet.watch(m_name)->refreshNow() : void(); };
    connect(new QShortcut(QKeySequence::Refresh, this), &QShortcut::activated, this, refresh);
    QHBoxLayout* stale = row({new Mark(Tone::Warning), m_stale, button("Try now", refresh)});
    stale->setStretch(1, 1);
    m_staleCard = card(stale, "alert");
    auto* task = new TaskPanel(fleet);
    task->setSubject(name);

    addTab("Overview", [this] {
        return new OverviewTab(m_fleet, m_name, [this](const QString& tab, const QString& filter) { showTab(tab, filter); });
    });
    addTab("Nodes", [this] { return new NodesTab(m_fleet, m_name); });
    addTab("Partitions", [this] { return new SlurmTableTab(m_fleet, m_name, SlurmList::Of::Partitions); });
    addTab("Jobs", [this] { return new SlurmTableTab(m_fleet, m_name, SlurmList::Of::Jobs); });
    addTab("Reservations", [this] { return new SlurmTableTab(m_fleet, m_name, SlurmList::Of::Reservations); });
    addTab("Resources", [this] { return new ResourcesTab(m_fleet, m_name); });
    addTab("Credentials", [this] { return new CredentialsTab(m_fleet, m_name); });
    addTab("Activity", [this] { return new ActivityTab(m_fleet, m_name); });
    addTab("Settings", [this] { return box(column({card(column({new SettingsForm(m_fleet, m_name)})), Stretch()})); });

    m_terminal = button("Open terminal", [this] { openTerminal(m_fleet, m_name, {}); });
    QHBoxLayout* heading = row({new Text(name, "title", false), m_mark, m_health, m_where, Stretch(), m_terminal, makeMenu()});
    QVBoxLayout* layout = column({heading, task, m_loginCard, m_staleCard});
    layout->addWidget(m_tabs, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    m_tabs->setCurrentIndex(layoutMemory().value("tabs/" + name).toInt());
    connect(m_tabs, &QTabWidget::currentChanged, this, [name](int index) { layoutMemory().setValue("tabs/" + name, index); });
    connect(&fleet, &Fleet::changed, this, &ClusterPage::present);
    connect(m_tabs, &QTabWidget::currentChanged, this, &ClusterPage::present);
}

QPushButton* ClusterPage::makeMenu()
{
    auto* menu = new QMenu(this);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        const Summary summary = m_fleet.summary(m_name).value_or(Summary());
        for (const Chore& chore : choresFor(summary.cluster)) {
            const auto start = [this, chore] {
                chore.start              ? void(chore.start(m_fleet, m_name))
                : chore.name == "change" ? Q_EMIT changeRequested()
                                         : Q_EMIT
                                           copyRequested();
            };
            chore.name == "destroy" ? void(menu->addSeparator()) : void();
            menu->addAction(chore.title, this, start)->setEnabled(summary.status != Status::Busy);
        }
    });
    QPushButton* more = button("Manage", {}, "menu");
    more->setMenu(menu);
    return more;
}

// A tab is built when it is first shown.
void ClusterPage::addTab(const QString& title, std::function<QWidget*()> make)
{
    QVBoxLayout* layout = column({});
    QWidget* holder = box(layout);
    layout->setContentsMargins(0, apart - tight, 0, 0);
    m_makers << std::move(make);
    m_tabs->addTab(holder, title);
    // The number counts the tabs that are shown.
    connect(new QShortcut(QKeySequence(QString("Ctrl+%1").arg(m_tabs->count())), this), &QShortcut::activated, this,
            [this, number = m_tabs->count()] {
                for (int index = 0, seen = 0; index < m_tabs->count(); ++index) {
                    if (m_tabs->isTabVisible(index) && ++seen == number) {
                        m_tabs->setCurrentIndex(index);
                    }
                }
            });
}

void ClusterPage::showTab(const QString& title, const QString& filter)
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (m_tabs->tabText(index) == title) {
            m_tabs->setCurrentIndex(index);
        }
    }
    for (QWidget* child : m_tabs->currentWidget()->findChildren<QWidget*>()) {
        if (auto* bar = dynamic_cast<TableBar*>(child); bar != nullptr && !filter.isEmpty()) {
            bar->setFilter(filter);
        }
    }
}

void ClusterPage::showEvent(QShowEvent* /*event*/)
{
    present();
}

void ClusterPage::present()
{
    const std::optional<Summary> summary = m_fleet.summary(m_name);
    if (!isVisible() || !summary) {
        return;
    }
    const Cluster& cluster = summary->cluster;
    const std::shared_ptr<Watch> watch = m_fleet.watch(m_name);
    m_mark->setTone(summary->health().tone);
    m_health->put(summary->health().text);
    for (int index = 0; index < m_tabs->count(); ++index) {
        const QString title = m_tabs->tabText(index);
        const bool needsSlurm = QStringList{"Nodes", "Partitions", "Jobs", "Reservations"}.contains(title);
        if (const bool applies = title == "Resources" ? cluster.deployment.wired : !needsSlurm || !cluster.isWithoutSlurm();
            applies != m_tabs->isTabVisible(index)) {
            m_tabs->setTabVisible(index, applies);
        }
    }
    m_terminal->setVisible(!cluster.isWithoutSlurm());
    m_login->follow(watch ? &watch->prompt() : nullptr);
    m_loginCard->setVisible(summary->needsAnswer);
    m_where->put("·  " + placeOf(cluster));
    m_stale->put(stalenessOf(*summary, watch.get()));
    m_staleCard->setVisible(!m_stale->text().isEmpty());

    QLayout* holder = m_tabs->currentWidget()->layout();
    if (holder->count() == 0) {
        holder->addWidget(m_makers[m_tabs->currentIndex()]());
    }
    if (auto* tab = dynamic_cast<ClusterTab*>(holder->itemAt(0)->widget())) {
        tab->present(*summary, watch ? watch->view() : nullptr);
    }
}

} // namespace hpcdeck
