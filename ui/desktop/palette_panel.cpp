#include "ui/desktop/palette_panel.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace hpcdeck::desktop {
namespace {

constexpr int matchHeight = 32;
constexpr int matchesInSight = 10;

// A match's title, and its note after it.
class MatchPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override
    {
        return {1, matchHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        QRect room = option.rect.adjusted(near + 2, 0, -near, 0);
        for (const auto& [role, tone] : {std::pair{Qt::DisplayRole, tables::Tone::Plain},
                                         {Qt::AccessibleDescriptionRole, tables::Tone::Muted}}) {
            const QString text =
                option.fontMetrics.elidedText(index.data(role).toString(), Qt::ElideRight, room.width());
            painter->setPen(colourOf(tone));
            painter->drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, text);
            room.setLeft(room.left() + option.fontMetrics.horizontalAdvance(text) + apart);
        }
    }
};

} // namespace

PalettePanel::PalettePanel(QWidget& window, fleet::Fleet& fleet, const QString& cluster)
    : QWidget(&window), m_palette(fleet, cluster), m_focusBefore(window.focusWidget()),
      m_typed(new QLineEdit), m_list(new QListWidget), m_hint(new Text({}, "muted"))
{
    m_typed->setObjectName("palette text");
    m_typed->setAccessibleName("Search");
    m_typed->setPlaceholderText("Find a cluster, a view, a node, a job or an action");
    m_list->setObjectName("palette matches");
    m_list->setAccessibleName("Matches");
    m_list->setItemDelegate(new MatchPainter(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_hint->setObjectName("palette hint");
    connect(m_typed, &QLineEdit::textChanged, &m_palette, &search::Palette::setText);
    connect(&m_palette, &search::Palette::changed, this, &PalettePanel::showMatches);
    connect(m_list, &QListWidget::clicked, this, [this](const QModelIndex& index) { choose(index.row()); });

    QFrame* panel = card(column({m_typed, m_list, m_hint}), "");
    panel->setObjectName("palette");
    panel->setFixedWidth(760);
    panel->setAttribute(Qt::WA_NoMousePropagation);
    setLayout(column({row({Stretch(), panel, Stretch()}), Stretch()}));
    layout()->setContentsMargins(0, 3 * margin, 0, 0);

    m_typed->installEventFilter(this);
    window.installEventFilter(this);
    resize(window.size());
    showMatches();
    show();
    m_typed->setFocus();
}

void PalettePanel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(rect(), QColor(0, 0, 0, 90));
}

bool PalettePanel::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == parent() && event->type() == QEvent::Resize) {
        resize(parentWidget()->size());
    }
    return watched == m_typed && event->type() == QEvent::KeyPress &&
           takeKey(*static_cast<QKeyEvent*>(event));
}

bool PalettePanel::takeKey(QKeyEvent& key)
{
    switch (key.key()) {
    case Qt::Key_Escape: dismiss(); return true;
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        m_palette.settle();
        QApplication::sendEvent(m_list, &key);
        return true;
    case Qt::Key_Tab:
    case Qt::Key_Backtab:
        m_palette.settle();
        if (m_list->currentRow() >= 0) {
            m_typed->setText(m_palette.matches()[m_list->currentRow()].completion.trimmed() + ' ');
        }
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        m_palette.settle();
        choose(m_list->currentRow());
        return true;
    default: return false;
    }
}

void PalettePanel::showMatches()
{
    m_list->clear();
    for (const search::Match& match : m_palette.matches()) {
        auto* item = new QListWidgetItem(printable(match.link.title.left(200)), m_list);
        item->setData(Qt::AccessibleDescriptionRole, printable(match.note.left(300)));
    }
    m_list->setCurrentRow(0);
    m_list->setFixedHeight(matchHeight * std::min(m_list->count(), matchesInSight));
    m_hint->put(m_list->count() == 0 ? m_palette.whyNone()
                                     : "Enter opens, Tab completes, Esc closes. Try a job's id, `jobs "
                                       "gpus>0` or `drain n[01-04] bad fan`.");
}

void PalettePanel::choose(int row)
{
    if (row >= 0) {
        const tables::Link link = m_palette.matches()[row].link;
        dismiss();
        openLink(this, link);
    }
}

void PalettePanel::dismiss()
{
    hide();
    if (m_focusBefore) {
        m_focusBefore->setFocus();
    }
    deleteLater();
}

} // namespace hpcdeck::desktop
