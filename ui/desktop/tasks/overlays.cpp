#include "ui/desktop/tasks/overlays.h"

#include <QApplication>
#include <QMouseEvent>

namespace hpcdeck::desktop {

Overlay::Overlay(QWidget& page) : QFrame(page.window()), m_page(page)
{
    page.installEventFilter(this);
    hide();
}

bool Overlay::event(QEvent* event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::LayoutRequest) {
        place(m_page.geometry());
    }
    return QFrame::event(event);
}

// It may also be asked to watch its own content.
bool Overlay::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (isVisible() && (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)) {
        QCoreApplication::postEvent(this, new QEvent(QEvent::LayoutRequest));
    }
    return false;
}

QuestionLayer::QuestionLayer(QWidget& page) : Overlay(page), m_panel(new QuestionPanel)
{
    setObjectName("backdrop");
    m_panel->setParent(this);
    m_panel->installEventFilter(this);
}

void QuestionLayer::follow(tasks::Prompt* prompt)
{
    if (prompt != nullptr && isHidden()) {
        m_focusBefore = QApplication::focusWidget();
    }
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    m_panel->follow(prompt);
    if (prompt != nullptr) {
        show();
        QCoreApplication::postEvent(this, new QEvent(QEvent::LayoutRequest));
    } else if (isVisible()) {
        hide();
        const bool isFocusFree = hadFocus || qobject_cast<QLineEdit*>(QApplication::focusWidget()) == nullptr;
        if (m_focusBefore && m_focusBefore->isVisible() && isFocusFree) {
            m_focusBefore->setFocus();
        }
    }
}

void QuestionLayer::place(const QRect& page)
{
    setGeometry(page);
    const QSize size = m_panel->sizeWithin(page.size().shrunkBy({apart, near, apart, near}));
    // It grows downwards, so a field stays where it is when a note appears.
    const int top = std::min(page.height() / 7, (page.height() - size.height()) / 2);
    m_panel->setGeometry({{(page.width() - size.width()) / 2, top}, size});
}

void QuestionLayer::mousePressEvent(QMouseEvent* event)
{
    if (!m_panel->geometry().contains(event->pos())) {
        Q_EMIT putAside();
    }
}

// Tab stays within the card, from the top down.
bool QuestionLayer::focusNextPrevChild(bool next)
{
    QList<QWidget*> stops = m_panel->findChildren<QWidget*>();
    stops.removeIf([](const QWidget* widget) {
        return !widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
               widget->focusProxy() != nullptr;
    });
    const auto rank = [this](const QWidget* widget) {
        const QPoint at = widget->mapTo(m_panel, widget->rect().center());
        return std::tuple(widget->parentWidget() == m_panel, at.y() / near, at.x());
    };
    std::ranges::sort(stops, {}, rank);
    if (!stops.isEmpty()) {
        const qsizetype current = stops.indexOf(QApplication::focusWidget());
        const qsizetype step = next ? 1 : stops.size() - (current < 0 ? 0 : 1);
        stops[(current + step) % stops.size()]->setFocus(Qt::TabFocusReason);
    }
    return true;
}

TaskSheet::TaskSheet(QWidget& page, tasks::TaskQueue& queue)
    : Overlay(page), m_queue(queue), m_list(column({Stretch()}))
{
    setObjectName("sheet");
    QWidget* content = box(m_list, near);
    setLayout(column({scrolling(content)}));
    content->installEventFilter(this);
}

void TaskSheet::setTasks(const QList<tasks::Task*>& tasks)
{
    QHash<const tasks::Task*, TaskCard*> gone = std::exchange(m_cards, {});
    for (tasks::Task* task : tasks) {
        TaskCard* card = gone.take(task);
        if (card == nullptr) {
            card = new TaskCard(m_queue);
            m_list->insertWidget(0, card);
            card->setTask(task);
        }
        m_cards[task] = card;
    }
    for (TaskCard* card : std::as_const(gone)) {
        card->hide();
        card->deleteLater();
    }
    setVisible(!tasks.isEmpty());
}

void TaskSheet::place(const QRect& page)
{
    const int wanted = m_list->totalHeightForWidth(page.width() - apart) + 2 * frameWidth() + 2;
    const int height = std::min(wanted, page.height() * 3 / 5);
    setGeometry(page.left(), page.bottom() + 1 - height, page.width(), height);
}

} // namespace hpcdeck::desktop
