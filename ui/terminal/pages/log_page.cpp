#include "ui/terminal/pages/log_page.h"

#include "services/core/text.h"
#include "ui/terminal/deck.h"

namespace hpcdeck::terminal {

LogPage::LogPage(Deck& deck, const QString& cluster) : Page(deck, cluster), m_log(deck.fleet(), cluster)
{
    connect(&m_log, &details::LiveLog::changed, &deck, &Deck::update);
}

QString LogPage::note() const
{
    return m_log.state().tone == tables::Tone::Bad ? "stopped" : m_log.state().text;
}

paint::Element LogPage::draw(QSize size)
{
    const bool hasFailed = m_log.state().tone == tables::Tone::Bad;
    const paint::Elements failure = paint::wrapped(hasFailed ? prose(m_log.state().text) : QString(),
                                                   size.width() - 1, tables::Tone::Bad, 1);
    if (m_wrappedText != m_log.text() || m_wrappedWidth != size.width()) {
        m_wrappedText = m_log.text();
        m_wrappedWidth = size.width();
        m_lines = paint::wrapped(m_wrappedText, size.width() - 1, tables::Tone::Plain, 1);
    }
    m_height = std::max(size.height() - static_cast<int>(failure.size()), 1);
    if (m_isAtEnd) {
        m_scroll.top = static_cast<int>(m_lines.size());
    }
    return ftxui::vbox({ftxui::vbox(failure), m_scroll.window(m_lines, m_height)});
}

QList<Binding> LogPage::bindings()
{
    const auto filter = [this](const QString& text) { m_log.setFilter(m_filter = text); };
    return {
        {"/", "filter", [this, filter] { deck().ask({.label = "/", .text = m_filter, .edited = filter}); }},
        {"r", "try again", [this] { m_log.follow(QString(m_log.log())); },
         m_log.state().tone == tables::Tone::Bad}};
}

bool LogPage::take(const Key& key)
{
    const int positions = static_cast<int>(m_lines.size()) - m_height + 1;
    const bool hasMoved = paint::Scroll::move(key.name, m_scroll.top, positions, m_height);
    m_isAtEnd = m_scroll.top + 1 >= positions;
    return hasMoved;
}

} // namespace hpcdeck::terminal
