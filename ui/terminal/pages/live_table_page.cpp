#include "ui/terminal/pages/live_table_page.h"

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
}

void LiveTablePage::reveal(const tables::Link& link)
{
    TablePage::reveal(link);
    if (link.action.isEmpty()) {
        return;
    }
    const slurm::ActionSpec& action = *m_live.spec().actions->find(link.action);
    slurm::ActionValues values;
    if (!link.argument.isEmpty() && !action.inputs.isEmpty()) {
        values[action.inputs.first().name] = link.argument;
    }
    request(action, link.targets, values);
}

void LiveTablePage::refresh()
{
    if (const std::optional<fleet::Summary> summary = deck().fleet().summary(subject())) {
        m_live.present(summary->cluster, deck().fleet().viewForTables(subject()));
    }
}

void LiveTablePage::request(const slurm::ActionSpec& action, const QStringList& keys,
                            const slurm::ActionValues& values)
{
    const slurm::ActionSet& set = *m_live.spec().actions;
    for (const slurm::ActionInput& input : action.requiredInputs()) {
        if (values.contains(input.name)) {
            continue;
        }
        const auto typed = [this, &action, keys, values, name = input.name](const QString& text) {
            slurm::ActionValues more = values;
            more[name] = text;
            request(action, keys, more);
        };
        deck().ask({input.label + " to " + action.verb + ' ' + set.describe(keys), typed});
        return;
    }
    deck().follow(actions::act(deck().fleet(), subject(), set, action, keys, values));
}

void LiveTablePage::showDetails()
{
    const QList<details::DetailSection> sections = m_live.details(current());
    if (sections.isEmpty()) {
        showCells();
    } else {
        deck().push(new TextPage(deck(), subject(), current(), sections));
    }
}

QList<Binding> LiveTablePage::rowActions()
{
    QList<Binding> keys;
    if (deck().fleet().summary(subject()).value_or(fleet::Summary()).takesActions()) {
        for (const slurm::ActionSpec* action : m_live.actions()) {
            keys << Binding{action->key, action->verb, [this, action] { request(*action, chosen(), {}); }};
        }
    }
    return keys + taskBindings(true);
}

QList<Binding> LiveTablePage::taskBindings(bool ofRow)
{
    QList<Binding> keys;
    for (const tables::RowTask& task : m_live.spec().tasks) {
        if (task.needsRow == ofRow) {
            keys << Binding{task.key, task.verb, [this, &task] {
                                deck().follow(task.start(deck().fleet(), subject(), current()));
                            }};
        }
    }
    return keys;
}

QList<Binding> LiveTablePage::bindings()
{
    QList<Binding> keys = taskBindings(false) + TablePage::bindings();
    if (!current().isEmpty()) {
        keys.prepend({"enter", "details", [this] { showDetails(); }});
    }
    return keys;
}

} // namespace hpcdeck::terminal
