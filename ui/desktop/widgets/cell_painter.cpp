#include "ui/desktop/widgets/cell_painter.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/look.h"

#include <QPainter>

namespace hpcdeck::desktop {

QRect CellPainter::roomForText(const tables::Cell& cell, const QRect& area) const
{
    const int mark = cell.tone != tables::Tone::Plain ? markRoom : 0;
    const int bar = cell.fraction && showsBars ? barRoom : 0;
    return area.adjusted(near + mark + bar, 0, -tight, 0);
}

std::optional<tables::Link> CellPainter::linkOf(const QModelIndex& index) const
{
    for (const tables::Link& link : m_model.links(index.row())) {
        if (m_model.showsAs(link, index.column())) {
            return link;
        }
    }
    return std::nullopt;
}

void CellPainter::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    using tables::Tone;
    const tables::Cell cell = m_model.cell(index.row(), index.column());
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, option.palette.highlight());
    }
    const QRect room = roomForText(cell, option.rect);
    if (cell.tone != Tone::Plain) {
        paintMark(*painter, QPointF(option.rect.left() + near + 5, room.center().y() + 1), cell.tone);
    }
    if (cell.fraction && showsBars) {
        QRect bar(room.left() - barRoom, room.center().y() - 2, barRoom - near, 6);
        painter->fillRect(bar, lineColour());
        bar.setWidth(static_cast<int>(std::ceil(bar.width() * std::min(1.0, *cell.fraction))));
        painter->fillRect(bar, colourOf(Tone::Busy));
    }
    if (cell.text.isEmpty()) {
        return;
    }

    const Tone ink = cell.tone == Tone::Bad || cell.tone == Tone::Muted ? cell.tone : Tone::Plain;
    painter->setPen(linkOf(index) ? option.palette.link().color() : colourOf(ink));
    const QString text =
        option.fontMetrics.elidedText(printable(cell.shown().left(400)), Qt::ElideRight, room.width());
    // Text at a point is drawn without being laid out in lines first.
    const QFontMetrics& font = option.fontMetrics;
    const QPoint start(room.left(), room.top() + (room.height() - font.height()) / 2 + font.ascent());
    painter->drawText(start, text);
    if (index == hovered) {
        const QPoint below = start + QPoint(0, font.descent());
        painter->drawLine(below, below + QPoint(font.horizontalAdvance(text), 0));
    }
}

} // namespace hpcdeck::desktop
