#include "ui/terminal/pages/node_pages.h"

#include "models/actions/cluster_actions.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {

void NodesPage::showDetails()
{
    const QString node = current();
    const QString name = subject();
    const Cluster cluster = deck().fleet().summary(name).value_or(fleet::Summary()).cluster;
    Deck& own = deck();
    auto* page = new TextPage(own, name, node);
    page->onRefresh = [&own, page, name, node] {
        const monitor::SharedView view = own.fleet().view(name);
        const slurm::SharedSnapshot snapshot = view ? view->snapshot : nullptr;
        if (snapshot && snapshot->node(node) != nullptr) {
            page->load([&services = own.services(), snapshot, name, node] {
                return details::detailsOf(*snapshot->node(node), *snapshot,
                                          services.history.changes(name, node, 12));
            });
        }
    };
    const auto showLog = [&own, name, node] { own.visit({.cluster = name, .view = "log", .key = node}); };
    page->ownBindings = {{"S", "shell on it", [&own, name, node] {
                              own.onShell(actions::shellWords(name, {"--node", node}));
                          }}};
    if (cluster::can(cluster, cluster::Ability::LogInAsAdmin)) {
        page->ownBindings << Binding{"L", "slurmd log", showLog};
    }
    if (cluster.deployment.spec.hasComputeNode(node)) {
        page->ownBindings << Binding{"X", "replace", [&own, name, node] {
                                         own.follow(actions::replaceNode(own.fleet(), name, node));
                                     }};
    }
    own.push(page);
}

MapPage::MapPage(Deck& deck, const QString& cluster, const tables::TableSpec& nodes)
    : NodesPage(deck, cluster, nodes)
{
    connect(&rows(), &tables::TableModel::arranged, this, [this] { m_width = 0; });
}

tables::Cell MapPage::cellOf(const slurm::Node& node) const
{
    if (m_measure == details::Measure::State || node.isBad()) {
        return tables::Cell::state(QStringLiteral("□▣■.urmbdDX")[static_cast<int>(node.condition)],
                                   details::toneOf(node.condition));
    }
    const std::optional<double> use = details::useOf(node, m_measure);
    if (!use) {
        return tables::Cell::state(".", tables::Tone::Muted);
    }
    const QString sign = *use >= 1 ? "■" : QString::number(static_cast<int>(*use * 10));
    return tables::Cell::state(sign, *use > 0 ? tables::Tone::Busy : tables::Tone::Muted);
}

void MapPage::layOut(int width)
{
    m_width = width;
    m_groups = details::groupNodes(*live().snapshot(), m_grouping);
    m_labels = 0;
    for (const details::NodeGroup& group : std::as_const(m_groups)) {
        m_labels = std::max(m_labels, std::min(paint::widthOf(group.title) + 2, width / 4));
    }
    m_pitch = live().snapshot()->nodes.size() <= 400 ? 2 : 1;
    // A multiple of ten makes a node easy to find by its number.
    const int across = std::max((width - m_labels - 2) / m_pitch / 10 * 10, 10);
    m_lines.clear();
    for (int group = 0; group < m_groups.size(); ++group) {
        for (int first = 0, count = static_cast<int>(m_groups[group].nodes.size()); first < count;
             first += across) {
            m_lines << Line{group, first, std::min(across, count - first)};
        }
    }
    followCursor();
}

// A node may be in several groups, so the cell is kept where it is still the cursor's node.
void MapPage::followCursor()
{
    const int wanted = rows().rows()[cursor()];
    const auto holds = [&](int line, int column) {
        return line < m_lines.size() && column < m_lines[line].count &&
               m_groups[m_lines[line].group].nodes[m_lines[line].first + column] == wanted;
    };
    for (int line = 0; line < m_lines.size() && !holds(m_line, m_column); ++line) {
        for (int column = 0; column < m_lines[line].count; ++column) {
            if (holds(line, column)) {
                m_line = line;
                m_column = column;
            }
        }
    }
}

paint::Element MapPage::drawLine(int index) const
{
    const Line& line = m_lines[index];
    const details::NodeGroup& group = m_groups[line.group];
    paint::Elements parts{paint::words(
        ' ' + paint::fitted(line.first == 0 || index == m_mapScroll.top ? group.title : QString(), m_labels),
        tables::Tone::Muted)};
    // Neighbours that look alike are one element.
    tables::Cell stretch;
    const auto flush = [&] { parts.push_back(paint::words(std::exchange(stretch.text, {}), stretch.tone)); };
    for (int column = 0; column < line.count; ++column) {
        const int row = group.nodes[line.first + column];
        const slurm::Node& node = live().snapshot()->nodes[row];
        const tables::Cell cell =
            rows().isShown(row) ? cellOf(node) : tables::Cell::state("·", tables::Tone::Muted);
        const bool isCurrent = index == m_line && column == m_column;
        if (isCurrent || rows().isSelected(node.name)) {
            flush();
            const paint::Element own =
                ftxui::inverted(paint::words(cell.text, isCurrent ? tables::Tone::Plain : cell.tone));
            parts.push_back(isCurrent ? own : ftxui::underlined(own));
        } else {
            if (cell.tone != stretch.tone) {
                flush();
            }
            stretch = tables::Cell::state(stretch.text + cell.text, cell.tone);
        }
        stretch.text += QString(m_pitch - 1, ' ');
    }
    flush();
    return ftxui::hbox(parts);
}

// A click on a group's title marks the group.
void MapPage::clickLine(int index, const Key& press)
{
    const bool isOutOfDate = m_width == 0;
    const int x = press.at.x() - 1 - m_labels;
    if (isOutOfDate || x / m_pitch >= m_lines[index].count) {
        return;
    }
    const std::vector<int>& group = m_groups[m_lines[index].group].nodes;
    const QList<slurm::Node>& nodes = live().snapshot()->nodes;
    m_line = index;
    m_column = std::max(x, 0) / m_pitch;
    if (x < 0) {
        QSet<QString> names;
        for (const int node : group) {
            names << nodes[node].name;
        }
        rows().select(names);
    }
    if (x >= 0 || press.name == "right-click") {
        click(nodes[group[m_lines[index].first + m_column]].name, press, -1);
    }
}

paint::Element MapPage::draw(QSize size)
{
    using namespace paint;
    if (!absence().isEmpty() || !live().snapshot()) {
        return LiveTablePage::draw(size);
    }
    if (m_width == size.width()) {
        followCursor();
    } else {
        layOut(size.width());
    }
    const int room = std::max(size.height() - 2, 1);
    m_mapScroll.reveal(m_line, m_line, static_cast<int>(m_lines.size()), room);
    Elements lines;
    for (int index = m_mapScroll.top; index < m_mapScroll.top + room; ++index) {
        const auto clicked = [this, index](const Key& press) { clickLine(index, press); };
        lines.push_back(index < m_lines.size() ? deck().clicks().on(drawLine(index), clicked) : words({}));
    }
    const QString use = QStringList{"", "CPUs", "memory", "GPUs"}[static_cast<int>(m_measure)];
    const QString legend =
        use.isEmpty() ? "□ idle ▣ mixed ■ full . off u starting r resv m maint b reboot d D drain X down"
                      : "0 to 9: tenths of its " + use + " allocated  ■ all  . none  d D drain  X down";
    lines.push_back(words(
        fitted(' ' + details::glanceAt(live().snapshot()->nodes[rows().rows()[cursor()]]).replace('\n', ", "),
               size.width())));
    lines.push_back(words(fitted(' ' + legend, size.width()), tables::Tone::Muted));
    return ftxui::vbox(lines);
}

QList<Binding> MapPage::bindings()
{
    const auto regroup = [this] {
        m_grouping =
            m_grouping == details::Grouping::Name ? details::Grouping::Partition : details::Grouping::Name;
        m_width = 0;
    };
    return NodesPage::bindings() << Binding{"p", "group", regroup}
                                 << Binding{"c", "colour", [this] {
                                                m_measure = static_cast<details::Measure>(
                                                    (static_cast<int>(m_measure) + 1) % 4);
                                            }};
}

bool MapPage::take(const Key& key)
{
    if (!absence().isEmpty() || !live().snapshot()) {
        return false;
    }
    if (m_width > 0) {
        followCursor();
    } else {
        layOut(80);
    }
    int line = m_line;
    const int sideways = sidewaysStepOf(key);
    if (!paint::Scroll::move(key.name, line, static_cast<int>(m_lines.size()), 10) && sideways == 0) {
        return false;
    }
    // From there on in the same direction, to the first cell that the filter lets through.
    const int upOrDown = line < m_line ? -1 : 1;
    const int step = sideways != 0 ? sideways : upOrDown;
    for (int column = std::min(m_column, m_lines[line].count - 1) + sideways;
         line >= 0 && line < m_lines.size();) {
        if (column < 0 || column >= m_lines[line].count) {
            line += step;
            column = step > 0 ? 0 : m_lines.value(line).count - 1;
        } else if (const int node = m_groups[m_lines[line].group].nodes[m_lines[line].first + column];
                   rows().isShown(node)) {
            std::tie(m_line, m_column) = std::pair(line, column);
            moveTo(rows().rowOf(live().snapshot()->nodes[node].name));
            break;
        } else {
            column += step;
        }
    }
    return true;
}

} // namespace hpcdeck::terminal
