#include "ui/terminal/pages/job_page.h"

#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"

namespace hpcdeck::terminal {

JobPage::JobPage(Deck& deck, const QString& cluster) : Page(deck, cluster), m_job(deck.fleet(), cluster)
{
    connect(&m_job, &details::LiveJob::changed, &deck, &Deck::update);
}

void JobPage::refresh()
{
    m_job.refresh();
    if (m_text) {
        m_text->refresh();
    }
}

void JobPage::showText(details::JobText::Kind kind)
{
    m_text = std::make_unique<details::JobText>(m_job, deck().fleet(), subject(), kind);
    connect(m_text.get(), &details::JobText::changed, this, [this] {
        m_textLines = m_text->text().isEmpty() ? QStringList() : m_text->text().split('\n');
        deck().update();
    });
    m_textLines.clear();
    m_scroll.top = 0;
    m_shift = 0;
    m_staysAtEnd = kind != details::JobText::Kind::Script;
}

paint::Element JobPage::drawStory(QSize size)
{
    using namespace paint;
    const details::JobDetails& job = m_job.details();
    const int width = size.width() - 1;
    const bool isKnown = m_job.jobRecord() != nullptr;
    Elements lines = wrapped(isKnown ? markOf(job.state.tone) + ' ' + job.story : prose(job.story), width,
                             job.state.tone == tables::Tone::Muted ? tables::Tone::Plain : job.state.tone, 1);
    lines << wrapped(job.hints.join('\n'), width, tables::Tone::Plain, 3)
          << wrapped(job.caveats.join('\n'), width, tables::Tone::Muted, 3) << Elements{words({})}
          << linesOf(job.timeline, size.width()) << linesOf(job.sections, size.width());
    m_lines = static_cast<int>(lines.size());
    m_height = size.height();
    return m_scroll.window(lines, m_height);
}

// Only the lines in sight are made, out of thousands.
paint::Element JobPage::drawText(const details::JobText& text, QSize size)
{
    using namespace paint;
    m_lines = static_cast<int>(m_textLines.size());
    m_height = std::max(size.height() - 1, 1);
    const int lastTop = std::max(m_lines - m_height, 0);
    m_scroll.top = m_staysAtEnd ? lastTop : std::min(m_scroll.top, lastTop);

    const QString search = text.search().isEmpty() ? QString() : '/' + text.search() + "  ";
    Elements lines{words(fitted(' ' + search + text.note(), size.width()), tables::Tone::Muted)};
    if (m_textLines.isEmpty()) {
        lines << wrapped(prose(text.absence()), size.width() - 2, tables::Tone::Plain, 2);
    }
    for (const QString& line : m_textLines.mid(m_scroll.top, m_height)) {
        lines.push_back(words(fitted(' ' + line.mid(m_shift), size.width())));
    }
    return ftxui::vbox(lines);
}

paint::Element JobPage::draw(QSize size)
{
    return m_text ? drawText(*m_text, size) : drawStory(size);
}

QList<Binding> JobPage::storyBindings()
{
    QList<tables::Link> links;
    for (const details::DetailSection& section : m_job.details().sections) {
        for (const auto& field : section.fields) {
            if (section.links.contains(field.first)) {
                links << section.links[field.first];
            }
        }
    }
    const auto open = [this, links] { deck().push(new MenuPage(deck(), title(), itemsOf(deck(), links))); };
    return {{"e", "links", open}};
}

QList<Binding> JobPage::bindings()
{
    using Kind = details::JobText::Kind;
    if (!m_job.jobRecord() && !m_text) {
        return {};
    }
    QList<Binding> keys{{"o", "output", [this] { showText(Kind::Output); }},
                        {"E", "errors", [this] { showText(Kind::Errors); }},
                        {"S", "script", [this] { showText(Kind::Script); }}};
    if (!m_text) {
        return keys + storyBindings();
    }

    const auto search = [this](const QString& text) { m_text->setSearch(text); };
    keys << Binding{"/", "search", [this, search] { deck().ask({"/", search}); }};
    if (!m_text->search().isEmpty()) {
        return keys << Binding{"esc", "end search", [search] { search({}); }};
    }
    return keys << Binding{"esc", "back", [this] {
                               m_text.reset();
                               m_scroll.top = 0;
                           }};
}

bool JobPage::take(const Key& key)
{
    constexpr int sidewaysStep = 20;
    if (m_text && QStringList{"left", "h", "right", "l"}.contains(key.name)) {
        m_shift =
            std::max(m_shift + (key.name == "left" || key.name == "h" ? -sidewaysStep : sidewaysStep), 0);
        return true;
    }
    const bool moved = paint::Scroll::move(key.name, m_scroll.top, m_lines - m_height + 1, m_height);
    m_staysAtEnd = moved ? m_scroll.top >= m_lines - m_height : m_staysAtEnd;
    return moved;
}

} // namespace hpcdeck::terminal
