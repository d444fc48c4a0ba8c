#include "ui/desktop/widgets/look.h"

#include <QApplication>
#include <QPainter>
#include <QPainterPath>
#include <QStyle>

#include "services/core/files.h"

namespace hpcdeck::desktop {
namespace {

struct Colours {
    QColor page, card, side, line, text, muted, accent, good, warning, bad;
};

const Colours& coloursFor(bool dark)
{
    static const Colours lightColours{"#f6f7f9", "#ffffff", "#eceef2", "#d9dde4", "#1c2330",
                                      "#535e6e", "#2358c0", "#15753f", "#925700", "#b92525"};
    static const Colours darkColours{"#16191f", "#1e222a", "#111318", "#333a46", "#e4e8ef",
                                     "#a3adbd", "#79a8f9", "#43bd7b", "#e5a63b", "#f78c8c"};
    return dark ? darkColours : lightColours;
}

bool isDark()
{
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

} // namespace

void applyTheme(const QString& theme)
{
    static const bool desktopIsDark = isDark();
    const Colours& c = coloursFor(theme == "dark" || (theme != "light" && desktopIsDark));
    if (QApplication::palette().color(QPalette::Window) == c.page) {
        return;
    }
    const QColor chosen = blend(c.card, c.accent, 0.14);
    const QColor faint = blend(c.page, c.muted, 0.55);
    QPalette palette(c.text, c.card, c.card, c.line, c.line, c.text, c.text, c.card, c.page);
    palette.setColor(QPalette::Highlight, chosen);
    palette.setColor(QPalette::HighlightedText, c.text);
    // A placeholder may be a default, which must be easy to read.
    palette.setColor(QPalette::PlaceholderText, c.muted);
    palette.setColor(QPalette::AlternateBase, c.side);
    palette.setColor(QPalette::Link, c.accent);
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(QPalette::Disabled, role, faint);
    }
    QString sheet = readText(":/desktop/style.qss");
    for (const auto& [name, colour] : {std::pair{"$page", c.page},
                                       {"$card", c.card},
                                       {"$side", c.side},
                                       {"$line", c.line},
                                       {"$text", c.text},
                                       {"$muted", c.muted},
                                       {"$accent", c.accent},
                                       {"$warning", c.warning},
                                       {"$bad", c.bad},
                                       {"$chosen", chosen},
                                       {"$faint", faint}}) {
        sheet.replace(name, colour.name());
    }
    QApplication::setStyle("Fusion");
    QApplication::setPalette(palette);
    qApp->setStyleSheet(sheet);
}

QColor colourOf(tables::Tone tone)
{
    const Colours& c = coloursFor(isDark());
    return std::array{c.text, c.muted, c.good, c.accent, c.warning, c.bad}.at(static_cast<size_t>(tone));
}

QColor lineColour()
{
    return coloursFor(isDark()).line;
}

QColor blend(const QColor& from, const QColor& to, double share)
{
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

void paintMark(QPainter& painter, const QPointF& centre, tables::Tone tone)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(tone));
    if (tone == tables::Tone::Good) {
        painter.drawEllipse(QPointF(), 4.5, 4.5);
    } else if (tone == tables::Tone::Busy) {
        painter.drawRoundedRect(QRectF(-4, -4, 8, 8), 1.5, 1.5);
    } else if (tone == tables::Tone::Warning) {
        painter.drawPolygon(QPolygonF({{0, -5}, {5.5, 4.5}, {-5.5, 4.5}}));
    } else if (tone == tables::Tone::Bad) {
        painter.setPen(QPen(colourOf(tone), 2.4, Qt::SolidLine, Qt::RoundCap));
        painter.drawLines(QList<QLineF>{{-3.5, -3.5, 3.5, 3.5}, {-3.5, 3.5, 3.5, -3.5}});
    } else {
        painter.setPen(QPen(colourOf(tables::Tone::Muted), 1.4));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(QPointF(), 3.8, 3.8);
    }
    painter.restore();
}

QIcon markIcon(tables::Tone tone)
{
    QIcon icon;
    for (const int scale : {1, 2, 3}) {
        QPixmap pixmap(16 * scale, 16 * scale);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.scale(scale, scale);
        paintMark(painter, {8, 8}, tone);
        painter.end();
        icon.addPixmap(pixmap);
        icon.addPixmap(pixmap, QIcon::Selected);
    }
    return icon;
}

} // namespace hpcdeck::desktop
