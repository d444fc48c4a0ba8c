#include "ui/desktop/form/form_view.h"

#include <QApplication>
#include <QLineEdit>
#include <QTimer>

namespace hpcdeck::desktop {
namespace {

QString whyThereIsNoRow(const forms::ClusterForm& form)
{
    if (form.isLoaded()) {
        return "There is no such input.";
    }
    return form.isChecking() ? form.loadingNote() : QString();
}

} // namespace

FormView::FormView(forms::ClusterForm& form)
    : m_form(form), m_cards(column({}, near)), m_none(new Text({}, "muted"))
{
    setLayout(column({m_cards, m_none, Stretch()}));
    connect(&form, &forms::ClusterForm::changed, this, &FormView::present);
    // Not under a pressed mouse button, or what is being clicked would move away.
    connect(qApp, &QApplication::focusChanged, this, [this] {
        if (!isVisible() || QApplication::mouseButtons() != Qt::NoButton) {
            return;
        }
        for (RowView* view : std::as_const(m_views)) {
            view->showNote();
        }
    });
}

void FormView::present()
{
    if (!isVisible()) {
        return;
    }
    const QList<forms::FormRow> rows = m_form.rows();
    const QHash<QString, QString> problems = m_form.problemsByRow(rows);
    QHash<QString, QVBoxLayout*> oldSections = std::exchange(m_sections, {});
    QHash<QString, RowView*> oldViews = std::exchange(m_views, {});
    const auto place = [](QVBoxLayout* layout, int index, QWidget* widget) {
        if (layout->indexOf(widget) != index) {
            layout->removeWidget(widget);
            layout->insertWidget(index, widget);
        }
    };

    QVBoxLayout* section = nullptr;
    int index = 0;
    bool grew = false;
    m_order.clear();
    for (const forms::FormRow& row : rows) {
        if (row.kind == forms::FormRow::Kind::Section) {
            section = oldSections.take(row.id);
            if (section == nullptr) {
                section = column({}, tight);
                card(section);
                section->setContentsMargins(near, near, apart, near);
            }
            place(m_cards, static_cast<int>(m_sections.size()), section->parentWidget());
            m_sections[row.id] = section;
            index = 0;
        }
        // Keys with dots can give two rows one id.
        const QString key = m_views.contains(row.id) ? row.id + QString::number(m_order.size()) : row.id;
        const bool stays = oldViews.contains(key) && oldViews[key]->fits(row) &&
                           oldViews[key]->parentWidget() == section->parentWidget();
        RowView* view =
            stays ? oldViews.take(key) : new RowView(m_form, row, [this](const QString& id) { focusOn(id); });
        view->present(row, problems.value(row.id));
        place(section, index++, view);
        m_views[key] = view;
        m_order << key;
        grew = grew || !stays;
    }

    const auto discard = [](QWidget* widget) {
        widget->hide();
        widget->deleteLater();
    };
    std::for_each(oldViews.cbegin(), oldViews.cend(), discard);
    std::for_each(oldSections.cbegin(), oldSections.cend(),
                  [&](const QVBoxLayout* layout) { discard(layout->parentWidget()); });
    if (grew) {
        setTabOrders();
    }
    m_none->put(rows.isEmpty() ? whyThereIsNoRow(m_form) : QString());
}

void FormView::setTabOrders()
{
    QWidget* before = nullptr;
    for (const QString& key : std::as_const(m_order)) {
        for (QWidget* control : m_views[key]->controls()) {
            if (before != nullptr) {
                setTabOrder(before, control);
            }
            before = control;
        }
    }
}

// On the first editor of a new element, once that has been laid out.
void FormView::focusOn(const QString& id)
{
    QTimer::singleShot(0, this, [this, id] {
        for (const QString& key : m_order.mid(std::max<qsizetype>(m_order.indexOf(id), 0))) {
            if (auto* line = m_views[key]->findChild<QLineEdit*>(); line != nullptr && line->isVisible()) {
                line->setFocus();
                return;
            }
        }
    });
}

} // namespace hpcdeck::desktop
