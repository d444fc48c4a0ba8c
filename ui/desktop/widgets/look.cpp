#include "ui/desktop/widgets/look.h"

#include <QApplication>
#include <QPainter>
#include <QPainterPath>
#include <QStyle>

namespace hpcdeck {
namespace {

struct Colours {
    QColor page, card, side, line, text, muted, accent, good, warning, bad;
};

const Colours& coloursFor(bool dark)
{
    static const Colours lightColours{"#f6f7f9", "#ffffff", "#eceef2", "#d9dde4", "#1c2330",
                                      "#5f6b7c", "#2f6bdb", "#1a8549", "#b06a00", "#cf3434"};
    static const Colours darkColours{"#16191f", "#1e222a", "#111318", "#333a46", "#e4e8ef",
                                     "#97a1b1", "#5b93f7", "#43bd7b", "#e5a63b", "#f26d6d"};
    return dark ? darkColours : lightColours;
}

bool isDark()
{
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

constexpr auto styleSheet = R"(
QLabel[role=title] { font-size: 17pt; font-weight: 600; }
QLabel[role=heading] { font-size: 11pt; font-weight: 600; }
QLabel[role=strong] { font-weight: 600; }
QLabel[role=figure] { font-size: 16pt; font-weight: 600; }
QLabel[role=muted] { color: $muted; }
QLabel[role=problem] { color: $bad; }
QLabel[role=warning] { color: $warning; }
QLabel[role=code] { font-family: monospace; background: $side; border-radius: 4px; padding: 6px 8px; }
QFrame[role=card] { background: $card; border: 1px solid $line; border-radius: 8px; }
QFrame[role=notice] { background: $card; border: 1px solid $accent; border-radius: 8px; }
QFrame[role=alert] { background: $card; border: 1px solid $warning; border-radius: 8px; }
#sidebar { background: $side; border-right: 1px solid $line; }
#sidebar QListWidget { background: transparent; border: none; outline: none; }
#sidebar QListWidget::item { height: 20px; padding: 5px 8px; border: 1px solid transparent; border-radius: 6px; color: $text; }
#sidebar QListWidget::item:selected { background: $chosen; }
#sidebar QListWidget::item:disabled { color: $muted; }
#sidebar QListWidget::item:focus { border: 1px solid $accent; }
QPushButton { background: $card; border: 1px solid $line; border-radius: 6px; padding: 5px 12px; outline: none; }
QPushButton:hover, QPushButton:focus { border-color: $accent; }
QPushButton:checked { background: $chosen; border-color: $accent; }
QPushButton[role=primary] { background: $accent; border-color: $accent; color: $card; font-weight: 600; }
QPushButton[role=danger] { background: $bad; border-color: $bad; color: $card; font-weight: 600; }
QPushButton[role=primary]:focus, QPushButton[role=danger]:focus { border-color: $text; }
QPushButton:disabled { background: $page; border-color: $line; color: $faint; }
QPushButton::menu-indicator { image: url(:/icons/down.svg); width: 11px; height: 11px; subcontrol-position: right center; right: 6px; }
QPushButton[role=menu] { padding-right: 24px; }
QLineEdit { background: $card; border: 1px solid $line; border-radius: 6px; padding: 5px 8px; }
QLineEdit:focus { border-color: $accent; }
QLineEdit[wrong=true], QPlainTextEdit[wrong=true] { border-color: $bad; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 6px; padding: 0 2px; }
QToolButton:hover { background: $side; }
QToolButton:focus { border-color: $accent; }
QToolButton[role=heading] { font-size: 11pt; font-weight: 600; }
QRadioButton { font-weight: 600; spacing: 8px; outline: none; }
QRadioButton:focus { color: $accent; }
QRadioButton::indicator { width: 12px; height: 12px; border: 1px solid $muted; border-radius: 7px; background: $card; }
QRadioButton::indicator:checked { width: 6px; height: 6px; border: 4px solid $accent; }
QComboBox[unset=true] { color: $muted; }
QComboBox { background: $card; border: 1px solid $line; border-radius: 6px; padding: 5px 8px 5px 10px; }
QComboBox:focus { border-color: $accent; }
QComboBox[wrong=true] { border-color: $bad; }
QComboBox::drop-down { border: none; width: 24px; }
QComboBox::down-arrow { image: url(:/icons/down.svg); width: 11px; height: 11px; }
QComboBox QAbstractItemView { background: $card; color: $text; border: 1px solid $line; selection-background-color: $chosen; }
QTableView, QTreeView, QTextEdit, QPlainTextEdit { background: $card; border: 1px solid $line; border-radius: 6px; }
QTableView:focus, QTreeView:focus, QPlainTextEdit:focus { border-color: $accent; }
QTreeView::item { padding: 3px 0; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: $muted; border: none; border-bottom: 1px solid $line; padding: 6px 8px; }
QTabWidget::pane { border: none; border-top: 1px solid $line; top: -1px; }
QTabBar { outline: none; }
QTabBar::tab { background: transparent; color: $muted; padding: 8px 12px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTabBar::tab:focus { background: $chosen; }
QProgressBar { background: $line; border: none; border-radius: 2px; max-height: 4px; }
QProgressBar::chunk { background: $accent; border-radius: 2px; }
QScrollArea { border: none; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: $faint; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page, QSplitter::handle { background: transparent; }
QMenu { background: $card; border: 1px solid $line; padding: 4px; }
QMenu::item { padding: 6px 16px; border-radius: 4px; }
QMenu::item:selected { background: $chosen; }
QToolTip { background: $card; color: $text; border: 1px solid $line; padding: 4px; }
)";

} // namespace

void applyTheme(const QString& theme)
{
    static const bool desktopIsDark = isDark();
    const Colours& c = coloursFor(theme == "dark" || (theme != "light" && desktopIsDark));
    if (QApplication::palette().color(QPalette::Window) == c.page) {
        return;
    }
    const QColor chosen = blend(c.card, c.accent, 0.2);
    const QColor faint = blend(c.page, c.muted, 0.55);
    QPalette palette(c.text, c.card, c.card, c.line, c.line, c.text, c.text, c.card, c.page);
    palette.setColor(QPalette::Highlight, chosen);
    palette.setColor(QPalette::HighlightedText, c.text);
    // A placeholder may be a default, which must be easy to read.
    palette.setColor(QPalette::PlaceholderText, blend(c.card, c.muted, 0.85));
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(QPalette::Disabled, role, faint);
    }
    QString sheet = styleSheet;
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

QColor colourOf(Tone tone)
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

void paintMark(QPainter& painter, const QPointF& centre, Tone tone)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(tone));
    if (tone == Tone::Good) {
        painter.drawEllipse(QPointF(), 4.5, 4.5);
    } else if (tone == Tone::Busy) {
        painter.drawRoundedRect(QRectF(-4, -4, 8, 8), 1.5, 1.5);
    } else if (tone == Tone::Warning) {
        painter.drawPolygon(QPolygonF({{0, -5}, {5.5, 4.5}, {-5.5, 4.5}}));
    } else if (tone == Tone::Bad) {
        painter.setPen(QPen(colourOf(tone), 2.4, Qt::SolidLine, Qt::RoundCap));
        painter.drawLines(QList<QLineF>{{-3.5, -3.5, 3.5, 3.5}, {-3.5, 3.5, 3.5, -3.5}});
    } else {
        painter.setPen(QPen(colourOf(Tone::Muted), 1.4));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(QPointF(), 3.8, 3.8);
    }
    painter.restore();
}

QIcon markIcon(Tone tone)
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

} // namespace hpcdeck
