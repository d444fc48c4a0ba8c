#include "ui/terminal/pages/live_table_page.h"

#include "models/actions/maintenance_tasks.h"
#include "models/actions/slurm_tasks.h"
#include "models/actions/start_task.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {

LiveTablePage::LiveTablePage(Deck& deck, const QString& cluster, const tables::TableSpec& spec)
    : TablePage(deck, cluster, spec.name.first(1).toUpper() + spec.name.sliced(1), spec.noun),
      m_live(spec, rows(), deck.services())
{
    memoryName = spec.name;
    readyFilters = spec.readyFilters;
    whileLoading = m_live.whileLoading();
    if (m_live.actsOnSeveral()) {
        allowMarks();
    }
    connect(&rows(), &tables::TableModel::arranged, this, [this] {
        whenEmpty = m_live.whenEmpty();
        caveat = m_live.caveat().isEmpty() ? "" : "partial";
    });
    connect(&deck.fleet().tasks(), &tasks::TaskQueue::finished, &m_live, &tables::LiveTable::expire);
    connect(&m_live, &tables::LiveTable::caveatChanged, &deck, &Deck::update);
}

void LiveTablePage::reveal(const tables::Link& link)
{
    TablePage::reveal(link);
    m_live.setOptions(link.options);
    if (link.action.isEmpty()) {
        return;
    }
    request(*m_live.spec().actions->find(link.action), link.targets, link.argument);
}

void LiveTablePage::refresh()
{
    if (const std::optional<fleet::Summary> summary = deck().fleet().summary(subject())) {
        m_live.present(summary->cluster, deck().fleet().viewForTables(subject()),
                       deck().fleet().backgroundQueries(subject()));
    }
}

void LiveTablePage::request(const slurm::ActionSpec& action, const QStringList& keys, const QString& reason)
{
    deck().follow(actions::act(deck().fleet(), subject(), *m_live.spec().actions, action, keys, reason));
}

void LiveTablePage::showDetails()
{
    if (!m_live.spec().page.isEmpty()) {
        deck().visit({.cluster = subject(), .view = m_live.spec().page, .key = current()});
        return;
    }
    const QList<details::DetailSection> sections = m_live.details(current());
    if (sections.isEmpty()) {
        showCells();
    } else {
        deck().push(new TextPage(deck(), subject(), current(), sections));
    }
}

QList<Binding> LiveTablePage::rowActions()
{
    return actionBindings(true);
}

QList<Binding> LiveTablePage::actionBindings(bool ofRows)
{
    QList<Binding> keys;
    const fleet::Summary summary = deck().fleet().summary(subject()).value_or(fleet::Summary());
    if (m_live.spec().actions != nullptr && !summary.takesActions()) {
        return keys;
    }
    for (const slurm::ActionSpec* action : m_live.actions()) {
        if (action->makesTarget != ofRows) {
            keys << Binding{action->key, action->label().toLower(),
                            [this, action] { request(*action, chosen(), {}); }, !action->isRare};
        }
    }
    for (const tables::RowTask& task : m_live.spec().tasks) {
        if ((task.rows != tables::RowTask::Rows::None) == ofRows && task.appliesTo(summary.cluster)) {
            keys << Binding{task.key, task.verb,
                            [this, &task] { deck().follow(task.start(deck().fleet(), subject(), chosen())); },
                            !task.isRare};
        }
    }
    return keys;
}

// Each shows its value. One with few choices goes on to the next.
QList<Binding> LiveTablePage::optionBindings()
{
    QList<Binding> keys;
    for (const tables::TableOption& option : m_live.spec().options) {
        const QString value = m_live.options()[option.name];
        const auto set = [this, &option](const QString& text) { m_live.setOptions({{option.name, text}}); };
        const auto change = [this, &option, value, set] {
            if (option.takesAnyText) {
                deck().ask({option.label + " (such as 7d or 2027-03-01)", set});
            } else {
                set(option.choices[(option.choices.indexOf(value) + 1) % option.choices.size()]);
            }
        };
        keys << Binding{option.key, option.name + ' ' + value.left(20), change};
    }
    return keys;
}

paint::Element LiveTablePage::draw(QSize size)
{
    using paint::operator<<;
    paint::Elements above;
    if (m_live.spec().fetch) {
        above = paint::wrapped((m_live.period() + ' ' + m_live.caveat()).trimmed(), size.width() - 1,
                               tables::Tone::Muted, 1);
    }
    paint::Elements drawn = paint::linesOf(m_live.timeline(current()), size.width());
    drawn << paint::linesOf(m_live.charts(), size.width());
    if (2 * static_cast<int>(above.size() + drawn.size()) <= size.height()) {
        above << drawn;
    }
    const int room = std::max(size.height() - static_cast<int>(above.size()), 2);
    return above.empty() ? TablePage::draw(size)
                         : ftxui::vbox({ftxui::vbox(above), TablePage::draw({size.width(), room})});
}

QList<Binding> LiveTablePage::bindings()
{
    QList<Binding> keys = actionBindings(false) + optionBindings() + TablePage::bindings();
    if (!current().isEmpty()) {
        keys.prepend({"enter", "details", [this] { showDetails(); }});
    }
    return keys;
}

} // namespace hpcdeck::terminal
