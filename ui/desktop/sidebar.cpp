#include "ui/desktop/sidebar.h"

#include "ui/desktop/widgets/icons.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/parts.h"

#include <QShortcut>

namespace hpcdeck::desktop {

Sidebar::Sidebar() : m_list(new QListWidget), m_back(new QToolButton)
{
    setObjectName("sidebar");
    setFixedWidth(184);
    m_list->setObjectName("places");
    m_list->setAccessibleName("Places");
    m_list->setIconSize({apart, apart});
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(m_list, &QListWidget::itemSelectionChanged, this, [this] {
        if (!m_list->selectedItems().isEmpty()) {
            Q_EMIT chosen(m_list->selectedItems().first()->data(Qt::UserRole).toString());
        }
    });
    m_list->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_list, &QWidget::customContextMenuRequested, this, &Sidebar::showMenu);

    m_back->setObjectName("Go back");
    m_back->setAccessibleName("Go back");
    m_back->setToolTip("Go back (Alt+Left)");
    m_back->setIcon(QIcon(":/icons/back.svg"));
    m_back->setFixedSize(margin + tight, margin + tight);
    m_back->setEnabled(false);
    connect(m_back, &QToolButton::clicked, this, &Sidebar::backRequested);
    QPushButton* search = button(
        "Search", [this] { Q_EMIT searchRequested(); }, "search");
    search->setText("Search…   Ctrl+K");
    QPushButton* attach = button("Attach", [this] { openLink(this, {.view = "attach"}); });
    QPushButton* create = button(
        "New cluster", [this] { openLink(this, {.view = "new"}); }, "primary");
    // A button's own shortcut acts only after an animation, and what is typed meanwhile would be lost.
    for (const auto& [keys, pressed] : {std::pair<const char*, QAbstractButton*>{"Alt+Left", m_back},
                                        {"Ctrl+K", search},
                                        {"Ctrl+N", create}}) {
        connect(new QShortcut(QKeySequence(keys), this), &QShortcut::activated, pressed,
                &QAbstractButton::click);
    }
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/hpcdeck.svg").pixmap(QSize(24, 24), 2));
    QHBoxLayout* brand = row({logo, new Text("hpcdeck", "heading", false), Stretch(), m_back});
    brand->setContentsMargins(near, tight, 0, tight);
    QVBoxLayout* layout = column({brand, search, m_list, create, attach});
    layout->setContentsMargins(near + tight, near + tight, near + tight, apart);
    setLayout(layout);
}

void Sidebar::showMenu(const QPoint& at)
{
    // The first row is that of all clusters.
    const int index = m_list->indexAt(at).row() - 1;
    if (index >= 0 && index < m_clusters.size()) {
        popUp(this, m_list->mapToGlobal(at),
              [&](QMenu& menu) { addClusterActions(menu, m_clusters[index]); });
    }
}

void Sidebar::addPlace(const QString& title, const QString& place, const QIcon& icon)
{
    (new QListWidgetItem(icon, title, m_list))->setData(Qt::UserRole, place);
}

// The clusters' rows stay, with their marks.
void Sidebar::setShells(const QMap<QString, QString>& shells)
{
    const QSignalBlocker quiet(m_list);
    m_shells = shells;
    while (m_list->count() > m_names.size() + 1) {
        delete m_list->item(m_list->count() - 1);
    }
    for (const auto& [place, title] : m_shells.asKeyValueRange()) {
        addPlace(title, place, iconCalled("terminal"));
    }
    for (const auto& [title, place] :
         {std::pair{"Alerts", alertsPlace}, {"Vault", vaultPlace}, {"Settings", settingsPlace}}) {
        addPlace(title, place, iconFor(title));
    }
    markCurrent(m_current);
}

void Sidebar::setClusters(const QList<fleet::Summary>& clusters)
{
    QStringList names;
    m_clusters.clear();
    for (const fleet::Summary& summary : clusters) {
        names << summary.cluster.name;
        m_clusters << summary.cluster;
    }
    if (std::exchange(m_names, names) != names) {
        const QSignalBlocker quiet(m_list);
        m_list->clear();
        addPlace("All clusters", fleetPlace, iconFor("All clusters"));
        for (const QString& name : names) {
            addPlace(name, name, {});
        }
        setShells(m_shells);
    }
    for (int index = 0; index < clusters.size(); ++index) {
        QListWidgetItem* item = m_list->item(index + 1);
        const tables::Cell health = clusters[index].health();
        if (item->toolTip() != health.text || item->data(Qt::UserRole + 1) != colourOf(health.tone)) {
            item->setData(Qt::UserRole + 1, colourOf(health.tone));
            item->setIcon(markIcon(health.tone));
            item->setToolTip(health.text);
            item->setData(Qt::AccessibleDescriptionRole, health.text);
        }
    }
}

void Sidebar::markCurrent(const QString& place)
{
    m_current = place;
    const QSignalBlocker quiet(m_list);
    m_list->clearSelection();
    for (int index = 0; index < m_list->count(); ++index) {
        if (m_list->item(index)->data(Qt::UserRole) == place) {
            m_list->setCurrentRow(index, QItemSelectionModel::ClearAndSelect);
        }
    }
}

} // namespace hpcdeck::desktop
