#include "ui/desktop/sidebar.h"

#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

Sidebar::Sidebar() : m_list(new QListWidget)
{
    setObjectName("sidebar");
    setFixedWidth(208);
    m_list->setObjectName("places");
    m_list->setAccessibleName("Places");
    m_list->setIconSize({apart, apart});
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(m_list, &QListWidget::itemSelectionChanged, this, [this] {
        if (!m_list->selectedItems().isEmpty()) {
            Q_EMIT chosen(m_list->selectedItems().first()->data(Qt::UserRole).toString());
        }
    });
    QPushButton* create = button(
        "New cluster", [this] { Q_EMIT createRequested(); }, "primary");
    create->setShortcut(QKeySequence::New);
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/hpcdeck.svg").pixmap(QSize(24, 24), 2));
    QHBoxLayout* brand = row({logo, new Text("hpcdeck", "heading", false), Stretch()});
    brand->setContentsMargins(near, near, 0, near);
    QVBoxLayout* layout =
        column({brand, m_list, create, button("Attach", [this] { Q_EMIT attachRequested(); })});
    layout->setContentsMargins(near + tight, near + tight, near + tight, apart);
    setLayout(layout);
}

QListWidgetItem* Sidebar::addPlace(const QString& title, const QString& place)
{
    auto* item = new QListWidgetItem(title, m_list);
    item->setData(Qt::UserRole, place);
    return item;
}

void Sidebar::setClusters(const QList<fleet::Summary>& clusters)
{
    QStringList names;
    std::transform(clusters.begin(), clusters.end(), std::back_inserter(names),
                   [](const fleet::Summary& summary) { return summary.cluster.name; });
    if (std::exchange(m_names, names) != names) {
        const QSignalBlocker quiet(m_list);
        m_list->clear();
        addPlace("All clusters", fleetPlace);
        for (const QString& name : names) {
            addPlace(name, name);
        }
        addPlace("Vault", vaultPlace);
        addPlace("Settings", settingsPlace);
        markCurrent(m_current);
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
