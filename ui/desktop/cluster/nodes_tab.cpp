#include "ui/desktop/cluster/nodes_tab.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/node_checks.h"
#include "ui/desktop/session/layout.h"
#include "ui/desktop/session/terminal.h"

#include <QComboBox>

namespace hpcdeck {

NodesTab::NodesTab(Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_table(new TableView("nodes")), m_list(SlurmList::Of::Nodes, m_table->rows()),
      m_bar(new TableBar(m_table->rows(), m_list.noun(), m_list.filterExample())), m_map(new NodeMap(m_table->rows())),
      m_pane(new DetailPane("node details")), m_reasonFor(new Text({}, "strong", false)), m_reason(new QLineEdit),
      m_split(new QSplitter(Qt::Vertical))
{
    for (const QString& label : m_list.verbs()) {
        m_bar->addAction(label, [this, label](const QStringList& nodes) { request(label.toLower(), nodes); });
    }
    auto* below = new QSplitter;
    below->addWidget(m_table);
    below->addWidget(makeDetails());
    below->setSizes({620, 380});
    below->setHandleWidth(near);
    m_split->addWidget(makeMapCard());
    m_split->addWidget(below);
    m_split->setHandleWidth(near);
    m_split->setStretchFactor(1, 1);
    rememberSplitter(below, "node");
    m_isSized = rememberSplitter(m_split, "map of " + name);
    m_table->setPlaceholders("Waiting for the cluster…", {});
    setLayout(column({m_bar, makeReasonBar()}));
    static_cast<QBoxLayout*>(layout())->addWidget(m_split, 1);

    connect(&m_table->rows(), &TableModel::arranged, this, &NodesTab::showArranged);
    connect(&m_table->rows(), &TableModel::selectionChanged, this, [this] {
        showDetails();
        if (!m_detailed.isEmpty()) {
            m_table->scrollTo(m_table->rows().index(m_table->rows().rowOf(m_detailed), 0));
        }
    });
}

QWidget* NodesTab::makeMapCard()
{
    const auto choice = [this](const QString& label, const QStringList& items, const std::function<void(int)>& chosen) {
        auto* combo = new QComboBox;
        combo->setObjectName(label);
        combo->setAccessibleName(label);
        combo->addItems(items);
        connect(combo, &QComboBox::currentIndexChanged, this, chosen);
        return combo;
    };
    QComboBox* grouping =
        choice("Grouping", {"By name", "By partition"}, [this](int index) { m_map->setGrouping(static_cast<Grouping>(index)); });
    QComboBox* measure = choice("Colour", {"State", "CPU use", "Memory use", "GPU use"},
                                [this](int index) { m_map->setMeasure(static_cast<Measure>(index)); });
    QHBoxLayout* layout = row({m_map, column({grouping, measure, Stretch()}, tight)}, apart);
    layout->setStretch(0, 1);
    return card(layout);
}

QWidget* NodesTab::makeDetails()
{
    m_log = button("slurmd log", [this] { showLog(); });
    m_replace = button("Replace…", [this] { errands::replaceNode(fleet(), name(), m_detailed); });
    QPushButton* shell = button("Shell", [this] { openTerminal(fleet(), name(), {"--node", m_detailed}); });
    m_details = box(column({m_pane, row({shell, m_log, m_replace, Stretch()})}));
    m_details->hide();
    return m_details;
}

QWidget* NodesTab::makeReasonBar()
{
    m_reason->setObjectName("reason");
    m_reason->setAccessibleName("Reason");
    m_reason->setPlaceholderText("Why? Slurm shows this to everyone.");
    QPushButton* next = button(
        "Continue",
        [this] {
            m_reasonBar->hide();
            errands::act(fleet(), name(), m_list.action(m_verb, m_nodes, m_reason->text()));
        },
        "primary");
    next->setEnabled(false);
    connect(m_reason, &QLineEdit::returnPressed, next, &QPushButton::click);
    connect(m_reason, &QLineEdit::textChanged, next, [next](const QString& text) { next->setEnabled(!text.trimmed().isEmpty()); });
    m_reasonBar = card(row({m_reasonFor, m_reason, button("Cancel", [this] { m_reasonBar->hide(); }), next}), "notice");
    m_reasonBar->hide();
    return m_reasonBar;
}

void NodesTab::request(const QString& verb, const QStringList& nodes)
{
    m_reasonBar->setVisible(Action::needsReason(verb));
    if (!Action::needsReason(verb)) {
        errands::act(fleet(), name(), m_list.action(verb, nodes));
        return;
    }
    m_verb = verb;
    m_nodes = nodes;
    m_reasonFor->put("Reason to " + verb + ' ' + (nodes.size() == 1 ? nodes.first() : counted(nodes.size(), "node")));
    m_reason->setFocus();
    m_reason->selectAll();
}

void NodesTab::present(const Summary& summary, const std::shared_ptr<const View>& view)
{
    m_bar->setActionsAllowed(summary.cluster.preferences.actions != "off");
    m_log->setVisible(!summary.cluster.adminRef.isEmpty());
    m_replace->setVisible(!summary.cluster.deployment.computeNodes.isEmpty());
    m_list.setView(view);
}

void NodesTab::showArranged()
{
    const SharedSnapshot& snapshot = m_list.snapshot();
    if (snapshot && !std::exchange(m_isSized, true)) {
        const int mapHeight = snapshot->nodes.size() > 600 ? m_split->height() / 2 : snapshot->nodes.size() > 20 ? 170 : 96;
        m_split->setSizes({mapHeight, m_split->height() - mapHeight});
    }
    m_table->setPlaceholders("Waiting for the cluster…", m_list.absence());
    m_map->setSnapshot(snapshot);
    showDetails();
}

void NodesTab::showDetails()
{
    const QStringList selected = m_table->rows().selectedKeys();
    const QString node =
        selected.size() == 1 && m_list.snapshot() && m_list.snapshot()->node(selected.first()) != nullptr ? selected.first() : QString();
    if (std::exchange(m_detailed, node) != node) {
        m_logText.clear();
    }
    m_details->setVisible(!node.isEmpty());
    if (node.isEmpty()) {
        return;
    }
    const auto gather = [&with = fleet().services(), cluster = name(), snapshot = m_list.snapshot(), node] {
        return detailsOf(*snapshot->node(node), *snapshot, with.history.changes(cluster, node, 12));
    };
    inBackground(this, gather, [this, node, turn = ++m_detailTurn](const QList<DetailSection>& sections) {
        if (turn == m_detailTurn) {
            m_pane->setDetails(
                node, (m_logText.isEmpty() ? QList<DetailSection>() : QList{DetailSection{"End of the slurmd log", {{{}, m_logText}}}}) +
                          sections);
        }
    });
}

void NodesTab::showLog()
{
    const auto show = [this, node = m_detailed](const QString& text) {
        if (node == m_detailed) {
            m_logText = text;
            showDetails();
        }
    };
    const auto fetch = [&with = fleet().services(), cluster = name(), node = m_detailed] {
        Progress unasked;
        return slurmdLog(with.store.cluster(cluster), node, with, unasked).trimmed();
    };
    show("Fetching…");
    inBackground(this, fetch, show, [show](const Error& error) { show(error.text()); });
}

} // namespace hpcdeck
