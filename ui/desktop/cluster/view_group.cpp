#include "ui/desktop/cluster/view_group.h"

#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

ViewGroup::ViewGroup()
    : m_choices(new QButtonGroup(this)), m_buttons(row({}, tight)), m_bar(box(row({m_buttons, Stretch()}))),
      m_stack(new QStackedWidget)
{
    QVBoxLayout* layout = column({m_bar});
    layout->addWidget(m_stack, 1);
    layout->setContentsMargins(0, apart - tight, 0, 0);
    setLayout(layout);
    connect(m_choices, &QButtonGroup::idClicked, this, &ViewGroup::chosen);
}

void ViewGroup::addView(const tables::ViewSpec& spec, Maker make)
{
    QPushButton* choice = button(spec.title(), {}, "view");
    choice->setObjectName(spec.name + " view");
    choice->setToolTip(spec.summary);
    choice->setCheckable(true);
    choice->setChecked(m_views.isEmpty());
    m_choices->addButton(choice, static_cast<int>(m_views.size()));
    m_buttons->addWidget(choice);
    m_views << View{&spec, std::move(make)};
}

bool ViewGroup::offerViewsOf(const Cluster& cluster)
{
    QList<QAbstractButton*> offered;
    for (int index = 0; index < m_views.size(); ++index) {
        // A row's page is offered once a link has led there.
        const View& view = m_views[index];
        const bool isReached = view.widget != nullptr || index == m_choices->checkedId();
        const bool applies = view.spec->appliesTo(cluster) && (!view.spec->isPage || isReached);
        m_choices->button(index)->setVisible(applies);
        if (applies) {
            offered << m_choices->button(index);
        }
    }
    if (!offered.isEmpty() && !current().appliesTo(cluster)) {
        offered.first()->setChecked(true);
    }
    m_bar->setVisible(offered.size() > 1);
    return !offered.isEmpty();
}

bool ViewGroup::choose(const QString& view)
{
    for (int index = 0; index < m_views.size(); ++index) {
        if (m_views[index].spec->name == view) {
            m_choices->button(index)->setChecked(true);
            return true;
        }
    }
    return false;
}

ClusterTab* ViewGroup::showCurrent()
{
    View& view = m_views[m_choices->checkedId()];
    if (view.widget == nullptr) {
        view.widget = view.make();
        m_stack->addWidget(view.widget);
    }
    m_stack->setCurrentWidget(view.widget);
    return dynamic_cast<ClusterTab*>(view.widget);
}

} // namespace hpcdeck::desktop
