#include "ui/terminal/pages/rows_page.h"

#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/task_page.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {
namespace {

using LineKind = forms::FormRow::Kind;

constexpr int helpLines = 3;

// Indented, and with a sign where the row opens or adds.
QString labelOf(const forms::FormRow& row)
{
    const int indent = row.kind == LineKind::Section ? 1 : 1 + 2 * std::min(row.depth + 1, 6);
    QString sign = "  ";
    if (row.kind == LineKind::Section || row.kind == LineKind::Group) {
        sign = row.open ? "▾ " : "▸ ";
    } else if (row.kind == LineKind::Add) {
        sign = "+ ";
    }
    return QString(indent, ' ') + sign + row.label;
}

QString verbOfEnter(const forms::FormRow& row)
{
    if (row.kind == LineKind::Section || row.kind == LineKind::Group) {
        return row.open ? "close" : "open";
    }
    return row.kind == LineKind::Add ? "add" : "edit";
}

paint::Element lineOf(const forms::FormRow& row, int labels, int width, bool isCurrent)
{
    using namespace paint;
    const QString label = labelOf(row);
    const tables::Tone faint = isCurrent ? tables::Tone::Plain : tables::Tone::Muted;
    if (row.kind == LineKind::Section) {
        return ftxui::hbox({strong(fitted(label, std::min(widthOf(label) + 2, width))),
                            words(fitted(row.help, width - widthOf(label) - 2), faint)});
    }
    const bool isSet = !row.text.isEmpty() && row.kind != LineKind::Secret;
    QString value;
    if (isSet) {
        value = row.kind == LineKind::Text ? row.text : row.text.simplified();
    } else if (row.kind != LineKind::Add && !row.placeholder.isEmpty()) {
        value = '(' + row.placeholder + ')';
    }
    return ftxui::hbox({words(fitted(label, labels - 1) + ' '),
                        words(fitted(value, width - labels), isSet ? tables::Tone::Plain : faint)});
}

} // namespace

int RowsPage::cursorIn(const QList<forms::FormRow>& rows) const
{
    const auto found = std::find_if(rows.begin(), rows.end(),
                                    [this](const forms::FormRow& row) { return row.id == m_current; });
    if (found != rows.end()) {
        return static_cast<int>(found - rows.begin());
    }
    return std::clamp(m_cursor, 0, std::max(static_cast<int>(rows.size()) - 1, 0));
}

forms::FormRow RowsPage::current() const
{
    const QList<forms::FormRow> all = rows();
    return all.value(cursorIn(all));
}

paint::Element RowsPage::draw(QSize size)
{
    using namespace paint;
    const QList<forms::FormRow> all = rows();
    const QHash<QString, QString> wrong = problems(all);
    m_cursor = cursorIn(all);
    m_current = all.value(m_cursor).id;
    int labels = 0;
    for (const forms::FormRow& row : all) {
        if (row.kind != LineKind::Section) {
            labels = std::max(labels, std::min(2 * row.depth + widthOf(row.label) + 8, size.width() / 2));
        }
    }

    Elements top = wrapped(prose(wrong.value({})), size.width() - 1, tables::Tone::Bad, 1);
    top.resize(std::min<size_t>(top.size(), static_cast<size_t>(size.height() / 3)));
    Elements lines;
    int first = 0;
    int last = 0;
    for (int index = 0; index < all.size(); ++index) {
        const bool isCurrent = index == m_cursor;
        const Element line = lineOf(all[index], labels, size.width(), isCurrent);
        const int start = static_cast<int>(lines.size());
        const auto clicked = [this, id = all[index].id] {
            if (std::exchange(m_current, id) == id) {
                deck().take({"enter"});
            }
        };
        lines.push_back(deck().clicks().onAny(isCurrent ? ftxui::inverted(line) : line, clicked));
        if (const QString problem = wrong.value(all[index].id); !problem.isEmpty()) {
            lines << wrapped(markOf(tables::Tone::Bad) + ' ' + prose(problem.simplified()), size.width() - 1,
                             tables::Tone::Bad, 7);
        }
        if (isCurrent) {
            first = start;
            last = static_cast<int>(lines.size()) - 1;
        }
    }
    const int room = std::max(size.height() - static_cast<int>(top.size()) - helpLines, 1);
    m_scroll.reveal(first, last, static_cast<int>(lines.size()), room);
    const forms::FormRow row = all.value(m_cursor);
    const Elements help = wrapped(row.kind == LineKind::Section ? QString() : prose(row.help.simplified()),
                                  size.width() - 1, tables::Tone::Muted, 1);
    return ftxui::vbox(
        {ftxui::vbox(top), m_scroll.window(lines, room), words({}), Scroll().window(help, helpLines - 1)});
}

void RowsPage::edit(const forms::FormRow& row)
{
    const auto set = [this, row](QString text) { setText(row, std::move(text)); };
    if (row.kind == LineKind::Choice) {
        QList<MenuItem> items;
        for (const QString& choice : row.choices) {
            QStringList notes{row.notes.value(items.size())};
            if (choice == row.placeholder && row.text.isEmpty()) {
                notes << "the default";
            }
            notes.removeAll(QString());
            items << MenuItem{choice, notes.join("; "), [set, choice] { set(choice); }};
        }
        deck().push(new MenuPage(deck(), row.label, items, static_cast<int>(row.choices.indexOf(row.text))));
    } else if (row.kind == LineKind::Secret) {
        const auto setUnlessEmpty = [set](QString text) {
            if (!text.isEmpty()) {
                set(std::move(text));
            }
        };
        deck().ask({.label = row.label, .done = setUnlessEmpty, .masked = true, .severalLines = true});
    } else {
        Request request{.label = row.label, .text = row.text, .severalLines = row.kind != LineKind::Text};
        if (isLive()) {
            request.edited = set;
        } else {
            request.done = set;
        }
        deck().ask(request);
    }
}

QList<Binding> RowsPage::bindings()
{
    const forms::FormRow row = current();
    if (row.id.isEmpty()) {
        return {};
    }
    const auto explain = [this, row] {
        deck().push(new TextPage(deck(), {}, row.label, {{row.label, {{{}, row.help}}}}));
    };
    return {{"enter", verbOfEnter(row), [this, row] { edit(row); }},
            {"i", "all its help", explain, row.help.size() > 150}};
}

bool RowsPage::take(const Key& key)
{
    const QList<forms::FormRow> all = rows();
    m_cursor = cursorIn(all);
    static const QHash<QString, QString> synonyms{{"tab", "down"}, {"backtab", "up"}};
    const QString name = synonyms.value(key.name, key.name);
    const bool moved = paint::Scroll::move(name, m_cursor, static_cast<int>(all.size()), 10);
    m_current = all.value(m_cursor).id;
    return moved;
}

void RowsPage::follow(tasks::Task* task, const std::function<void(const Error&)>& refused,
                      const std::function<void()>& done)
{
    auto* page = new TaskPage(deck(), task);
    // The form may go first, with its cluster.
    page->onRefusal = [form = QPointer(this), refused](const Error& error) {
        if (form) {
            refused(error);
        }
    };
    page->onLeave = [form = QPointer(this), done] {
        if (form) {
            done();
        }
    };
    deck().push(page);
}

} // namespace hpcdeck::terminal
