#include "ui/terminal/pages/rows_page.h"

#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/task_page.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck {
namespace {

using LineKind = FormRow::Kind;

constexpr int helpLines = 3;

paint::Element lineOf(const FormRow& row, int labels, int width, bool isCurrent)
{
    using namespace paint;
    const bool opens = row.kind == LineKind::Section || row.kind == LineKind::Group;
    const QString label = QString(row.kind == LineKind::Section ? 1 : 1 + 2 * std::min(row.depth + 1, 6), ' ') +
                          (opens                       ? row.open ? "▾ " : "▸ "
                           : row.kind == LineKind::Add ? "+ "
                                                       : "  ") +
                          row.label;
    const Tone faint = isCurrent ? Tone::Plain : Tone::Muted;
    if (row.kind == LineKind::Section) {
        return ftxui::hbox(
            {strong(fitted(label, std::min(widthOf(label) + 2, width))), words(fitted(row.help, width - widthOf(label) - 2), faint)});
    }
    const bool isSet = !row.text.isEmpty() && row.kind != LineKind::Secret;
    const QString value = isSet ? row.kind == LineKind::Text ? row.text : row.text.simplified()
                          : row.kind == LineKind::Add || row.placeholder.isEmpty() ? QString()
                                                                                   : '(' + row.placeholder + ')';
    return ftxui::hbox({words(fitted(label, labels - 1) + ' '), words(fitted(value, width - labels), isSet ? Tone::Plain : faint)});
}

} // namespace

int RowsPage::cursorIn(const QList<FormRow>& rows) const
{
    const auto found = std::find_if(rows.begin(), rows.end(), [this](const FormRow& row) { return row.id == m_current; });
    return found != rows.end() ? static_cast<int>(found - rows.begin())
                               : std::clamp(m_cursor, 0, std::max(static_cast<int>(rows.size()) - 1, 0));
}

FormRow RowsPage::current() const
{
    const QList<FormRow> all = rows();
    return all.value(cursorIn(all));
}

paint::Element RowsPage::draw(QSize size)
{
    using namespace paint;
    const QList<FormRow> all = rows();
    const QHash<QString, QString> wrong = problems(all);
    m_cursor = cursorIn(all);
    m_current = all.value(m_cursor).id;
    int labels = 0;
    for (const FormRow& row : all) {
        labels = std::max(labels, row.kind == LineKind::Section ? 0 : std::min(2 * row.depth + widthOf(row.label) + 8, size.width() / 2));
    }

    Elements top = wrapped(wrong.value({}), size.width() - 1, Tone::Bad, 1);
    top.resize(std::min<size_t>(top.size(), static_cast<size_t>(size.height() / 3)));
    Elements lines;
    int first = 0;
    int last = 0;
    for (int index = 0; index < all.size(); ++index) {
        const bool isCurrent = index == m_cursor;
        const Element line = lineOf(all[index], labels, size.width(), isCurrent);
        first = isCurrent ? static_cast<int>(lines.size()) : first;
        lines.push_back(isCurrent ? ftxui::inverted(line) : line);
        if (const QString problem = wrong.value(all[index].id); !problem.isEmpty()) {
            lines << wrapped(markOf(Tone::Bad) + ' ' + problem.simplified(), size.width() - 1, Tone::Bad, 7);
        }
        last = isCurrent ? static_cast<int>(lines.size()) - 1 : last;
    }
    const int room = std::max(size.height() - static_cast<int>(top.size()) - helpLines, 1);
    m_scroll.reveal(first, last, static_cast<int>(lines.size()), room);
    const FormRow row = all.value(m_cursor);
    const Elements help = wrapped(row.kind == LineKind::Section ? QString() : row.help.simplified(), size.width() - 1, Tone::Muted, 1);
    return ftxui::vbox({ftxui::vbox(top), m_scroll.window(lines, room), words({}), Scroll().window(help, helpLines - 1)});
}

void RowsPage::edit(const FormRow& row)
{
    const auto set = [this, row](QString text) { setText(row, std::move(text)); };
    if (row.kind == LineKind::Choice) {
        QList<MenuItem> items;
        for (const QString& choice : row.choices) {
            items << MenuItem{choice, choice == row.placeholder && row.text.isEmpty() ? "the default" : "", [set, choice] { set(choice); }};
        }
        deck().push(new MenuPage(deck(), row.label, items, static_cast<int>(row.choices.indexOf(row.text))));
    } else if (row.kind == LineKind::Secret) {
        deck().ask({.label = row.label,
                    .done = [set](QString text) { text.isEmpty() ? void() : set(std::move(text)); },
                    .masked = true,
                    .severalLines = true});
    } else {
        Request request{.label = row.label, .text = row.text, .severalLines = row.kind != LineKind::Text};
        isLive() ? void(request.edited = set) : void(request.done = set);
        deck().ask(request);
    }
}

QList<Binding> RowsPage::bindings()
{
    const FormRow row = current();
    const bool opens = row.kind == LineKind::Section || row.kind == LineKind::Group;
    if (row.id.isEmpty()) {
        return {};
    }
    const QString verb = opens ? row.open ? "close" : "open" : row.kind == LineKind::Add ? "add" : "edit";
    const auto explain = [this, row] { deck().push(new TextPage(deck(), {}, row.label, {{row.label, {{{}, row.help}}}})); };
    return {{"enter", verb, [this, row] { edit(row); }}, {"i", "all its help", explain, row.help.size() > 150}};
}

bool RowsPage::take(const Key& key)
{
    const QList<FormRow> all = rows();
    m_cursor = cursorIn(all);
    const bool moved = paint::Scroll::move(key.name == "tab"       ? "down"
                                           : key.name == "backtab" ? "up"
                                                                   : key.name,
                                           m_cursor, static_cast<int>(all.size()), 10);
    m_current = all.value(m_cursor).id;
    return moved;
}

void RowsPage::follow(Task* task, const QString& subject, const std::function<void(const Error&)>& refused,
                      const std::function<void()>& done)
{
    if (task == nullptr) {
        refused(Error("Another operation is running on " + subject + '.', {}, "Wait for it to end."));
        return;
    }
    auto* page = new TaskPage(deck(), subject);
    // The form may go first, with its cluster.
    page->onRefusal = [form = QPointer(this), refused](const Error& error) { form ? refused(error) : void(); };
    page->onLeave = [form = QPointer(this), done] { form ? done() : void(); };
    deck().push(page);
}

} // namespace hpcdeck
