#include "ui/terminal/pages/text_page.h"

#include "models/tasks/background.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"

namespace hpcdeck::terminal {

TextPage::TextPage(Deck& deck, QString subject, QString title, QList<details::DetailSection> sections)
    : Page(deck, std::move(subject)), m_title(std::move(title)), m_sections(std::move(sections))
{
}

void TextPage::load(const std::function<QList<details::DetailSection>()>& read)
{
    const auto show = [this](const QList<details::DetailSection>& sections) {
        m_sections = sections;
        deck().update();
    };
    tasks::inBackground(this, read, show, [show](const Error& error) {
        show({{error.summary(), {{{}, prose(error.why() + '\n' + error.advice()).trimmed()}}}});
    });
}

void TextPage::refresh()
{
    if (onRefresh) {
        onRefresh();
    }
}

QList<Binding> TextPage::bindings()
{
    QList<tables::Link> links;
    for (const details::DetailSection& section : std::as_const(m_sections)) {
        links << section.links.values();
    }
    const auto open = [this, links] { deck().push(new MenuPage(deck(), m_title, itemsOf(deck(), links))); };
    return links.isEmpty() ? ownBindings : ownBindings + QList<Binding>{{"e", "links", open}};
}

paint::Element TextPage::draw(QSize size)
{
    const paint::Elements lines = m_sections.isEmpty()
                                      ? paint::wrapped("\nLoading…", size.width(), tables::Tone::Plain, 2)
                                      : paint::linesOf(m_sections, size.width());
    m_lines = static_cast<int>(lines.size());
    m_height = size.height();
    return m_scroll.window(lines, m_height);
}

Page* makeHelpPage(Deck& deck, const QList<Binding>& keys, const QList<Jump>& places)
{
    details::DetailSection here{"Keys of this page"};
    QSet<QString> seen;
    for (const Binding& binding : keys) {
        if (!seen.contains(binding.key) && !binding.key[0].isDigit()) {
            here.fields.emplace_back(binding.key, binding.label);
        }
        seen << binding.key;
    }
    const details::DetailSection moving{
        "Moving",
        {{"j k ↓ ↑", "down and up"},
         {"h l ← →", "sideways"},
         {"g G", "to the first and the last; Home, End, PgUp and PgDn work too"},
         {"1 to 8", "a cluster's tabs"},
         {"tab", "the next view of this tab, as its number does"},
         {"ctrl-c", "quit, from anywhere; work under way is finished first"},
         {"ctrl-z", "suspend"},
         {"ctrl-l", "redraw the screen"},
         {"mouse", "click a tab, a key or a row, and right-click a row for its menu; with Shift the terminal "
                   "selects text"}}};
    const details::DetailSection filters{
        "Filters",
        {{"gpu0", "any part of any cell"},
         {"state:drain", "one field, such as state, partition, user or reason"},
         {"gpus>0", "a comparison; also time>2h and mem>=100G"},
         {"n[01-08]", "a host list"},
         {"!term", "anything but"}}};
    details::DetailSection commands{"Search",
                                    {{":NAME", "Find a cluster, a node, a job or a partition"},
                                     {":4711", "What became of that job, also one that has ended"},
                                     {":all jobs", "The jobs, or the nodes, of all clusters"},
                                     {":drain n[1-4] fan", "An action on rows, with its reason"}}};
    for (const Jump& place : places) {
        if (!place.title.isEmpty()) {
            commands.fields.emplace_back(':' + place.name, place.title);
        }
    }
    return new TextPage(deck, {}, "Help", {here, moving, commands, filters});
}

} // namespace hpcdeck::terminal
