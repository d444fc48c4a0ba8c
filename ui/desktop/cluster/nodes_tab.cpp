#include "ui/desktop/cluster/nodes_tab.h"

#include "models/actions/start_task.h"
#include "models/tasks/background.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/widgets/links.h"

#include <QComboBox>

namespace hpcdeck::desktop {

NodesTab::NodesTab(fleet::Fleet& fleet, const QString& name, const tables::TableSpec& spec)
    : TableTab(fleet, name, spec), m_map(new NodeMap(table())), m_pane(new DetailPane("node details")),
      m_split(new QSplitter(Qt::Vertical))
{
    auto* below = new QSplitter;
    below->addWidget(&table());
    below->addWidget(makeDetails());
    below->setSizes({620, 380});
    below->setHandleWidth(near);
    below->setMinimumHeight(3 * margin);
    m_split->addWidget(makeMapCard());
    m_split->addWidget(below);
    m_split->setHandleWidth(near);
    m_split->setStretchFactor(1, 1);
    rememberSplitter(below, "node");
    m_isSized = rememberSplitter(m_split, "map of " + name);
    setBody(m_split);

    connect(&table().rows(), &tables::TableModel::arranged, this, &NodesTab::showArranged);
    connect(&table().rows(), &tables::TableModel::selectionChanged, this, [this] {
        showDetails();
        if (!m_detailed.isEmpty()) {
            table().scrollTo(table().rows().index(table().rows().rowOf(m_detailed), 0));
        }
    });
}

QWidget* NodesTab::makeMapCard()
{
    const auto choice = [this](const QString& label, const QStringList& items,
                               const std::function<void(int)>& chosen) {
        auto* combo = new QComboBox;
        combo->setObjectName(label);
        combo->setAccessibleName(label);
        combo->addItems(items);
        connect(combo, &QComboBox::currentIndexChanged, this, chosen);
        return combo;
    };
    QComboBox* grouping = choice("Grouping", {"By name", "By partition"}, [this](int index) {
        m_map->setGrouping(static_cast<details::Grouping>(index));
    });
    QComboBox* measure = choice("Colour", {"State", "CPU use", "Memory use", "GPU use"}, [this](int index) {
        m_map->setMeasure(static_cast<details::Measure>(index));
    });
    QHBoxLayout* layout = row({m_map, column({grouping, measure, Stretch()}, tight)}, apart);
    layout->setStretch(0, 1);
    return card(layout);
}

QWidget* NodesTab::makeDetails()
{
    m_log = button("slurmd log", [this] { openLink(this, {.view = "log", .key = m_detailed}); });
    m_replace = button("Replace…", [this] { actions::replaceNode(fleet(), name(), m_detailed); });
    QPushButton* shell = button("Shell", [this] { openShell(this, name(), {"--node", m_detailed}); });
    m_details = box(column({m_pane, row({shell, m_log, m_replace, Stretch()})}));
    m_details->hide();
    return m_details;
}

void NodesTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    m_log->setVisible(summary.can(cluster::Ability::LogInAsAdmin));
    m_replace->setVisible(summary.can(cluster::Ability::ReplaceNodes));
    TableTab::present(summary, view);
}

void NodesTab::showArranged()
{
    const slurm::SharedSnapshot& snapshot = live().snapshot();
    if (snapshot && !std::exchange(m_isSized, true)) {
        // By the window, as a tab that was just built has no height of its own yet.
        const int room = window()->height() * 3 / 4;
        const int usual = snapshot->nodes.size() > 8 ? 170 : 96;
        const int mapHeight = snapshot->nodes.size() > 600 ? room / 2 : usual;
        m_split->setSizes({mapHeight, room - mapHeight});
    }

    m_map->setSnapshot(snapshot);
    showDetails();
}

void NodesTab::showDetails()
{
    const QStringList selected = table().rows().selectedKeys();
    const QString node =
        selected.size() == 1 && live().snapshot() && live().snapshot()->node(selected.first()) != nullptr
            ? selected.first()
            : QString();
    m_detailed = node;
    m_details->setVisible(!node.isEmpty());
    if (node.isEmpty()) {
        return;
    }
    const auto gather = [&services = fleet().services(), cluster = name(), snapshot = live().snapshot(),
                         node] {
        return details::detailsOf(*snapshot->node(node), *snapshot,
                                  services.history.changes(cluster, node, 12));
    };
    tasks::inBackground(this, gather,
                        [this, node, turn = ++m_detailTurn](const QList<details::DetailSection>& sections) {
                            if (turn == m_detailTurn) {
                                m_pane->setDetails(node, sections);
                            }
                        });
}

} // namespace hpcdeck::desktop
