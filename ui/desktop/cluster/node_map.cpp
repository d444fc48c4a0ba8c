#include "ui/desktop/cluster/node_map.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/look.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace hpcdeck::desktop {
namespace {

constexpr int largestPitch = 36;
constexpr int titleWidth = 130;
constexpr int legendHeight = 24;
constexpr int conditionCount = static_cast<int>(slurm::Condition::Down) + 1;
constexpr int shadeCount = 10;

// A group takes whole rows, and at least the height of its title.
int groupHeight(size_t nodes, int pitch, int width, int titleHeight)
{
    const int perRow = std::max(1, width / pitch);
    return std::max((static_cast<int>(nodes) + perRow - 1) / perRow * pitch, titleHeight) +
           std::min(near, pitch);
}

QColor conditionColour(slurm::Condition condition, const QColor& paper)
{
    static const std::array<double, conditionCount> strengths{0.5, 0.55, 1,    0.25, 0.3, 0.5,
                                                              1,   0.75, 0.65, 1,    1};
    return blend(paper, colourOf(details::toneOf(condition)), strengths.at(static_cast<size_t>(condition)));
}

QColor shadeColour(int shade, const QColor& paper)
{
    return blend(paper, colourOf(tables::Tone::Busy), 0.15 + 0.85 * shade / shadeCount);
}

// A cell's colour is a condition's, a shade, or one of these two.
constexpr int unmeasured = conditionCount + shadeCount + 1;
constexpr int filteredOut = unmeasured + 1;

int colourIndexOf(const slurm::Node& node, details::Measure measure)
{
    if (measure == details::Measure::State || node.condition == slurm::Condition::Down) {
        return static_cast<int>(node.condition);
    }
    const std::optional<double> use = details::useOf(node, measure);
    return use ? conditionCount + static_cast<int>(std::ceil(*use * shadeCount)) : unmeasured;
}

QColor indexedColour(int index, const QColor& paper)
{
    if (index < conditionCount) {
        return conditionColour(static_cast<slurm::Condition>(index), paper);
    }
    if (index < unmeasured) {
        return shadeColour(index - conditionCount, paper);
    }
    return blend(paper, lineColour(), index == unmeasured ? 1 : 0.4);
}

} // namespace

NodeMap::NodeMap(TableView& table) : m_table(table), m_model(table.rows())
{
    setObjectName("node map");
    setAccessibleName("Node map");
    setAccessibleDescription("The table below has the same nodes, and can be used from the keyboard.");
    setMouseTracking(true);
    setMinimumHeight(64);
    connect(&m_model, &tables::TableModel::selectionChanged, this, qOverload<>(&QWidget::update));
}

void NodeMap::setSnapshot(slurm::SharedSnapshot snapshot)
{
    if (std::exchange(m_snapshot, std::move(snapshot)) != m_snapshot) {
        setGrouping(m_grouping);
    }
    update();
}

void NodeMap::setGrouping(details::Grouping grouping)
{
    m_grouping = grouping;
    m_groups = m_snapshot ? details::groupNodes(*m_snapshot, grouping) : QList<details::NodeGroup>();
    arrange();
}

void NodeMap::setMeasure(details::Measure measure)
{
    m_measure = measure;
    update();
}

int NodeMap::heightAt(int pitch) const
{
    // Where even the titles do not fit, they give way to the cells.
    const int titleHeight = m_groups.size() * (fontMetrics().height() + near) > height() - legendHeight
                                ? 0
                                : fontMetrics().height();
    int total = 0;
    for (const details::NodeGroup& group : m_groups) {
        total += groupHeight(group.nodes.size(), pitch, width() - titleWidth, titleHeight);
    }
    return total;
}

// The largest cells with which all of it fits.
void NodeMap::arrange()
{
    const int room = height() - legendHeight;
    for (m_pitch = largestPitch; m_pitch > 1 && heightAt(m_pitch) > room;) {
        --m_pitch;
    }
    const int titleHeight =
        m_groups.size() * (fontMetrics().height() + near) > room ? 0 : fontMetrics().height();
    const int perRow = std::max(1, (width() - titleWidth) / m_pitch);
    m_spots.clear();
    m_titles.clear();
    int top = 0;
    for (const details::NodeGroup& group : std::as_const(m_groups)) {
        int place = 0;
        for (const int node : group.nodes) {
            m_spots.push_back(
                {node, {titleWidth + place % perRow * m_pitch, top + place / perRow * m_pitch}});
            ++place;
        }
        const int taken = groupHeight(group.nodes.size(), m_pitch, width() - titleWidth, titleHeight);
        if (taken >= fontMetrics().height()) {
            const QRect titleRoom(0, top, titleWidth - near, std::max(fontMetrics().height(), m_pitch - 2));
            m_titles << Title{titleRoom, &group - m_groups.constData()};
        }
        top += taken;
    }
    update();
}

QRect NodeMap::cellAt(const Spot& spot) const
{
    const int smallGap = m_pitch > 3 ? 1 : 0;
    const int side = m_pitch - (m_pitch > 14 ? 3 : smallGap);
    return {spot.at, QSize(side, side)};
}

QRect NodeMap::cellOf(const QString& node) const
{
    const auto found = std::find_if(m_spots.begin(), m_spots.end(), [&](const Spot& spot) {
        return m_snapshot->nodes[spot.node].name == node;
    });
    return found == m_spots.end() ? QRect() : cellAt(*found);
}

QRect NodeMap::titleOf(const QString& group) const
{
    const auto isIt = [&](const Title& title) { return m_groups[title.group].title == group; };
    const auto found = std::find_if(m_titles.begin(), m_titles.end(), isIt);
    return found == m_titles.end() ? QRect() : found->room;
}

QSet<QString> NodeMap::nodesIn(const QRect& area) const
{
    std::vector<int> nodes;
    for (const Title& title : m_titles) {
        if (title.room.contains(area)) {
            nodes = m_groups[title.group].nodes;
        }
    }
    for (const Spot& spot : m_spots) {
        if (area.intersects(QRect(spot.at, QSize(m_pitch, m_pitch)))) {
            nodes.push_back(spot.node);
        }
    }

    QSet<QString> names;
    for (const int node : nodes) {
        if (m_model.isShown(node)) {
            names << m_snapshot->nodes[node].name;
        }
    }
    return names;
}

// Cells are drawn by colour, in a few calls.
void NodeMap::paintCells(QPainter& painter)
{
    const QColor paper = palette().color(QPalette::Base);

    std::array<QList<QRect>, filteredOut + 1> byColour;
    QList<QRect> selected;
    QList<QLine> slashes;
    for (const Spot& spot : m_spots) {
        const slurm::Node& node = m_snapshot->nodes[spot.node];
        const QRect cell = cellAt(spot);
        const bool shown = m_model.isShown(spot.node);
        byColour.at(shown ? colourIndexOf(node, m_measure) : filteredOut) << cell;
        if (shown && m_model.isSelected(node.name)) {
            selected << cell;
        }
        // One stroke for drained and two for down, so that colour is not the only sign.
        if (const QRect inner = cell.adjusted(m_pitch / 5, m_pitch / 5, -m_pitch / 5, -m_pitch / 5);
            shown && node.isBad() && m_pitch > 6) {
            slashes << QLine(inner.bottomLeft(), inner.topRight());
            slashes << (node.condition == slurm::Condition::Down ? QLine(inner.topLeft(), inner.bottomRight())
                                                                 : slashes.last());
        }
    }
    for (int index = 0; index <= filteredOut; ++index) {
        const QColor colour = indexedColour(index, paper);
        for (const QRect& cell : byColour.at(static_cast<size_t>(index))) {
            painter.fillRect(cell, colour);
        }
    }
    painter.setPen(QPen(paper, m_pitch > 14 ? 2 : 1));
    painter.drawLines(slashes);
    const int border = m_pitch > 14 ? 2 : 1;
    const QColor ink = colourOf(tables::Tone::Plain);
    for (const QRect& cell : selected) {
        painter.fillRect(cell.left(), cell.top(), cell.width(), border, ink);
        painter.fillRect(cell.left(), cell.top(), border, cell.height(), ink);
        if (m_pitch > 6) {
            painter.fillRect(cell.left(), cell.bottom() + 1 - border, cell.width(), border, ink);
            painter.fillRect(cell.right() + 1 - border, cell.top(), border, cell.height(), ink);
        }
    }
    m_painted = static_cast<qsizetype>(m_spots.size());
}

void NodeMap::paintLegend(QPainter& painter) const
{
    const QColor paper = palette().color(QPalette::Base);
    QList<std::pair<QColor, QString>> keys;
    if (m_measure == details::Measure::State) {
        std::array<int, conditionCount> counts{};
        for (const slurm::Node& node : m_snapshot->nodes) {
            ++counts.at(static_cast<size_t>(node.condition));
        }
        for (size_t index = 0; index < counts.size(); ++index) {
            if (const auto condition = static_cast<slurm::Condition>(index); counts.at(index) > 0) {
                keys.emplace_back(conditionColour(condition, paper),
                                  grouped(counts.at(index)) + ' ' + slurm::nameOf(condition));
            }
        }
    } else {
        keys = {{shadeColour(0, paper), "free"},
                {shadeColour(shadeCount / 2, paper), "half"},
                {shadeColour(shadeCount, paper), "all allocated"},
                {lineColour(), "has none"},
                {conditionColour(slurm::Condition::Down, paper), "down"}};
    }
    QRect room(titleWidth, height() - fontMetrics().height(), width(), fontMetrics().height());
    for (const auto& [colour, text] : keys) {
        painter.fillRect(room.left(), room.center().y() - 4, 10, 10, colour);
        painter.drawText(room.adjusted(apart, 0, 0, 0), Qt::AlignVCenter, text);
        room.setLeft(room.left() + fontMetrics().horizontalAdvance(text) + 2 * apart);
    }
}

void NodeMap::paintEvent(QPaintEvent* /*event*/)
{
    if (m_spots.empty()) {
        return;
    }
    QPainter painter(this);
    paintCells(painter);
    painter.setPen(colourOf(tables::Tone::Muted));
    for (const auto& [room, group] : std::as_const(m_titles)) {
        const QString title = printable(m_groups.at(group).title);
        painter.drawText(room, Qt::AlignVCenter,
                         fontMetrics().elidedText(title, Qt::ElideRight, room.width()));
    }
    paintLegend(painter);
    painter.setPen(colourOf(tables::Tone::Busy));
    painter.drawRect(m_band);
}

void NodeMap::resizeEvent(QResizeEvent* /*event*/)
{
    arrange();
}

void NodeMap::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        m_dragStart = event->pos();
    }
}

void NodeMap::mouseMoveEvent(QMouseEvent* event)
{
    if (m_dragStart) {
        m_band = QRect::span(*m_dragStart, event->pos());
        update();
        return;
    }
    const auto isUnder = [&](const Title& title) { return title.room.contains(event->pos()); };
    setCursor(std::any_of(m_titles.cbegin(), m_titles.cend(), isUnder) ? Qt::PointingHandCursor
                                                                       : Qt::ArrowCursor);
    const auto under = std::find_if(m_spots.begin(), m_spots.end(), [&](const Spot& spot) {
        return QRect(spot.at, QSize(m_pitch, m_pitch)).contains(event->pos());
    });
    QToolTip::showText(event->globalPosition().toPoint(),
                       under == m_spots.end()
                           ? QString()
                           : Qt::convertFromPlainText(details::glanceAt(m_snapshot->nodes[under->node])),
                       this);
}

void NodeMap::mouseReleaseEvent(QMouseEvent* event)
{
    const std::optional<QPoint> start = std::exchange(m_dragStart, std::nullopt);
    if (!start) {
        return;
    }
    const QSet<QString> touched = nodesIn(QRect::span(*start, event->pos()));
    const bool adds = event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier);
    const QStringList kept = adds ? m_model.selectedKeys() : QStringList();
    const QSet<QString> keys(kept.begin(), kept.end());
    // A click on what is selected takes it out again.
    const bool removes = *start == event->pos() && keys.contains(touched);
    m_band = {};
    m_model.select(removes ? keys - touched : keys + touched);
    update();
}

void NodeMap::contextMenuEvent(QContextMenuEvent* event)
{
    const QSet<QString> touched = nodesIn(QRect(event->pos(), QSize(1, 1)));
    if (!std::all_of(touched.begin(), touched.end(),
                     [this](const QString& node) { return m_model.isSelected(node); })) {
        m_model.select(touched);
    }
    if (!m_model.selectedKeys().isEmpty()) {
        popUp(this, event->globalPos(), [this](QMenu& menu) { m_table.fillRowMenu(menu); });
    }
}

} // namespace hpcdeck::desktop
