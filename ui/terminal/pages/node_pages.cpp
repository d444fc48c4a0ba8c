#include "ui/terminal/pages/node_pages.h"

#include "models/live/errands.h"
#include "models/tables/slurm_tables.h"
#include "services/core/text.h"
#include "services/workflows/node_checks.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck {

void NodesPage::showDetails()
{
    const QString node = current();
    const QString name = subject();
    const Cluster cluster = deck().fleet().summary(name).value_or(Summary()).cluster;
    Deck& own = deck();
    auto* page = new TextPage(own, name, node);
    page->onRefresh = [&own, page, name, node] {
        const std::shared_ptr<Watch> watch = own.fleet().watch(name);
        if (const SharedSnapshot snapshot = watch && watch->view() ? watch->view()->snapshot : nullptr;
            snapshot && snapshot->node(node) != nullptr) {
            page->load([&with = own.services(), snapshot, name, node] {
                return detailsOf(*snapshot->node(node), *snapshot, with.history.changes(name, node, 12));
            });
        }
    };
    const auto showLog = [&own, name, node] {
        auto* log = new TextPage(own, name, node);
        log->load([&with = own.services(), name, node] {
            Progress unasked;
            return QList<DetailSection>{
                {"End of the slurmd log", {{{}, slurmdLog(with.store.cluster(name), node, with, unasked).trimmed()}}}};
        });
        own.push(log);
    };
    page->ownBindings = {{"S", "shell on it", [&own, name, node] { own.onShell(shellWords(name, {"--node", node})); }}};
    if (!cluster.adminRef.isEmpty()) {
        page->ownBindings << Binding{"L", "slurmd log", showLog};
    }
    if (cluster.deployment.computeNodes.contains(node)) {
        page->ownBindings << Binding{"X", "replace",
                                     [&own, name, node] { own.follow(errands::replaceNode(own.fleet(), name, node), name); }};
    }
    own.push(page);
}

MapPage::MapPage(Deck& deck, const QString& cluster) : NodesPage(deck, cluster)
{
    connect(&rows(), &TableModel::arranged, this, [this] { m_width = 0; });
}

Cell MapPage::cellOf(const Node& node) const
{
    if (m_measure == Measure::State || node.isBad()) {
        return Cell::state(QStringLiteral("□▣■.rbdDX")[static_cast<int>(node.condition)], toneOf(node.condition));
    }
    const std::optional<double> use = useOf(node, m_measure);
    return !use        ? Cell::state(".", Tone::Muted)
           : *use >= 1 ? Cell::state("■", Tone::Busy)
                       : Cell::state(QString::number(static_cast<int>(*use * 10)), *use > 0 ? Tone::Busy : Tone::Muted);
}

void MapPage::layOut(int width)
{
    m_width = width;
    m_groups = groupNodes(*list().snapshot(), m_grouping);
    m_labels = 0;
    for (const NodeGroup& group : std::as_const(m_groups)) {
        m_labels = std::max(m_labels, std::min(paint::widthOf(group.title) + 2, width / 4));
    }
    m_pitch = list().snapshot()->nodes.size() <= 400 ? 2 : 1;
    // A multiple of ten makes a node easy to find by its number.
    const int across = std::max((width - m_labels - 2) / m_pitch / 10 * 10, 10);
    m_lines.clear();
    for (int group = 0; group < m_groups.size(); ++group) {
        for (int first = 0, count = static_cast<int>(m_groups[group].nodes.size()); first < count; first += across) {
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
            std::tie(m_line, m_column) = holds(line, column) ? std::pair(line, column) : std::pair(m_line, m_column);
        }
    }
}

paint::Element MapPage::drawLine(int index) const
{
    const Line& line = m_lines[index];
    const NodeGroup& group = m_groups[line.group];
    paint::Elements parts{
        paint::words(' ' + paint::fitted(line.first == 0 || index == m_mapScroll.top ? group.title : QString(), m_labels), Tone::Muted)};
    // Neighbours that look alike are one element.
    Cell stretch;
    const auto flush = [&] { parts.push_back(paint::words(std::exchange(stretch.text, {}), stretch.tone)); };
    for (int column = 0; column < line.count; ++column) {
        const int row = group.nodes[line.first + column];
        const Node& node = list().snapshot()->nodes[row];
        const Cell cell = rows().isShown(row) ? cellOf(node) : Cell::state("·", Tone::Muted);
        const bool isCurrent = index == m_line && column == m_column;
        if (isCurrent || rows().isSelected(node.name)) {
            flush();
            const paint::Element own = ftxui::inverted(paint::words(cell.text, isCurrent ? Tone::Plain : cell.tone));
            parts.push_back(isCurrent ? own : ftxui::underlined(own));
        } else {
            cell.tone == stretch.tone ? void() : flush();
            stretch = Cell::state(stretch.text + cell.text, cell.tone);
        }
        stretch.text += QString(m_pitch - 1, ' ');
    }
    flush();
    return ftxui::hbox(parts);
}

paint::Element MapPage::draw(QSize size)
{
    using namespace paint;
    if (!absence().isEmpty() || !list().snapshot()) {
        return TablePage::draw(size);
    }
    m_width == size.width() ? followCursor() : layOut(size.width());
    const int room = std::max(size.height() - 2, 1);
    m_mapScroll.reveal(m_line, m_line, static_cast<int>(m_lines.size()), room);
    Elements lines;
    for (int index = m_mapScroll.top; index < m_mapScroll.top + room; ++index) {
        lines.push_back(index < m_lines.size() ? drawLine(index) : words({}));
    }
    const QString use = QStringList{"", "CPUs", "memory", "GPUs"}[static_cast<int>(m_measure)];
    const QString legend = use.isEmpty() ? "□ idle  ▣ mixed  ■ full  . off  r reserved  b rebooting  d D drain  X down"
                                         : "0 to 9: tenths of its " + use + " allocated  ■ all  . none  d D drain  X down";
    lines.push_back(words(fitted(' ' + glanceAt(list().snapshot()->nodes[rows().rows()[cursor()]]).replace('\n', ", "), size.width())));
    lines.push_back(words(fitted(' ' + legend, size.width()), Tone::Muted));
    return ftxui::vbox(lines);
}

QList<Binding> MapPage::bindings()
{
    const auto regroup = [this] {
        m_grouping = m_grouping == Grouping::Name ? Grouping::Partition : Grouping::Name;
        m_width = 0;
    };
    return NodesPage::bindings() << Binding{"p", "group", regroup}
                                 << Binding{"c", "colour",
                                            [this] { m_measure = static_cast<Measure>((static_cast<int>(m_measure) + 1) % 4); }};
}

bool MapPage::take(const Key& key)
{
    if (!absence().isEmpty() || !list().snapshot()) {
        return false;
    }
    m_width > 0 ? followCursor() : layOut(80);
    int line = m_line;
    const int sideways = key.name == "right" || key.name == "l" ? 1 : key.name == "left" || key.name == "h" ? -1 : 0;
    if (!paint::Scroll::move(key.name, line, static_cast<int>(m_lines.size()), 10) && sideways == 0) {
        return false;
    }
    // From there on in the same direction, to the first cell that the filter lets through.
    const int step = sideways != 0 ? sideways : line < m_line ? -1 : 1;
    for (int column = std::min(m_column, m_lines[line].count - 1) + sideways; line >= 0 && line < m_lines.size();) {
        if (column < 0 || column >= m_lines[line].count) {
            line += step;
            column = step > 0 ? 0 : m_lines.value(line).count - 1;
        } else if (const int node = m_groups[m_lines[line].group].nodes[m_lines[line].first + column]; rows().isShown(node)) {
            std::tie(m_line, m_column) = std::pair(line, column);
            moveTo(rows().rowOf(list().snapshot()->nodes[node].name));
            break;
        } else {
            column += step;
        }
    }
    return true;
}

} // namespace hpcdeck
