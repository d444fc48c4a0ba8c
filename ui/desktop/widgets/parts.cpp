#include "ui/desktop/widgets/parts.h"

#include "services/core/text.h"

#include <QMenu>
#include <QPainter>
#include <QStyle>

namespace hpcdeck::desktop {
namespace {

template <typename Layout>
Layout* filled(std::initializer_list<Item> items, int spacing)
{
    auto* layout = new Layout;
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (const Item& item : items) {
        if (const auto* const widget = std::get_if<QWidget*>(&item)) {
            layout->addWidget(*widget);
        } else if (const auto* const inner = std::get_if<QLayout*>(&item)) {
            layout->addLayout(*inner);
        } else {
            layout->addStretch(1);
        }
    }
    return layout;
}

} // namespace

Text::Text(const QString& text, const char* role, bool wraps)
{
    setTextFormat(Qt::PlainText);
    setWordWrap(wraps);
    setProperty("role", role);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    // One long word, such as a host list, must not widen the window.
    const bool givesWay = qstrcmp(role, "muted") == 0 || qstrcmp(role, "strong") == 0;
    setMinimumWidth(wraps || givesWay ? 1 : 0);
    put(text);
}

void Text::put(const QString& text)
{
    putVerbatim(property("role") == "code" ? text : prose(text));
}

void Text::putVerbatim(const QString& text)
{
    const bool wasEmpty = this->text().isEmpty();
    setText(printableLines(text));
    if (text.isEmpty()) {
        hide();
    } else if (parentWidget() == nullptr) {
        // Shown now, it would be a window. It appears with the layout that it is put in.
        setAttribute(Qt::WA_WState_ExplicitShowHide, false);
    } else if (wasEmpty && isHidden() && testAttribute(Qt::WA_WState_ExplicitShowHide)) {
        show();
    }
}

void Text::paintEvent(QPaintEvent* event)
{
    if (wordWrap() || sizeHint().width() <= width()) {
        QLabel::paintEvent(event);
        return;
    }
    QStringList lines = text().split('\n');
    for (QString& line : lines) {
        line = fontMetrics().elidedText(line, Qt::ElideRight, contentsRect().width());
    }
    QPainter(this).drawText(contentsRect(), Qt::AlignVCenter, lines.join('\n'));
}

Mark::Mark(tables::Tone tone) : m_tone(tone)
{
    setFixedSize(16, fontMetrics().height());
}

void Mark::setTone(tables::Tone tone)
{
    m_tone = tone;
    update();
}

void Mark::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    paintMark(painter, QRectF(rect()).center(), m_tone);
}

QPushButton* button(const QString& text, const std::function<void()>& onClick, const char* role)
{
    auto* made = new QPushButton(text);
    made->setObjectName(text);
    made->setProperty("role", role);
    made->setAutoDefault(true);
    if (onClick) {
        QObject::connect(made, &QPushButton::clicked, made, onClick);
    }
    return made;
}

QPushButton* menuButton(const QString& text, const std::function<void(QMenu&)>& fill)
{
    QPushButton* made = button(text, {}, "menu");
    auto* menu = new QMenu(made);
    menu->setAccessibleName(text);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill] {
        menu->clear();
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        fill(*menu);
    });
    made->setMenu(menu);
    return made;
}

void setRole(QWidget* widget, const char* property, const QVariant& value)
{
    if (widget->property(property) != value) {
        widget->setProperty(property, value);
        if (widget->testAttribute(Qt::WA_WState_Polished)) {
            widget->style()->polish(widget);
            widget->update();
        }
    }
}

QHBoxLayout* row(std::initializer_list<Item> items, int spacing)
{
    return filled<QHBoxLayout>(items, spacing);
}

QVBoxLayout* column(std::initializer_list<Item> items, int spacing)
{
    return filled<QVBoxLayout>(items, spacing);
}

QWidget* box(QLayout* layout, int margins)
{
    auto* widget = new QWidget;
    layout->setContentsMargins(margins, margins, margins, margins);
    widget->setLayout(layout);
    return widget;
}

QFrame* card(QLayout* layout, const char* role)
{
    auto* frame = new QFrame;
    frame->setProperty("role", role);
    layout->setContentsMargins(apart, apart - tight, apart, apart - tight);
    frame->setLayout(layout);
    return frame;
}

QScrollArea* scrolling(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(content);
    return area;
}

void clear(QLayout* layout)
{
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (item->widget() != nullptr) {
            item->widget()->hide();
            item->widget()->deleteLater();
        }
    }
}

} // namespace hpcdeck::desktop
