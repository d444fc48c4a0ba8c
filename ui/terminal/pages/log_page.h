#pragma once

#include "models/details/live_log.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// One log. It opens at its end and follows that, unless the operator has scrolled back.
class LogPage : public Page {
public:
    LogPage(Deck& deck, const QString& cluster);

    void reveal(const tables::Link& link) override { m_log.follow(link.key); }
    QString title() const override { return m_log.title() + (m_filter.isEmpty() ? "" : "  /" + m_filter); }
    QString note() const override;
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;

private:
    details::LiveLog m_log;
    QString m_filter;
    QString m_wrappedText;
    int m_wrappedWidth = 0;
    paint::Elements m_lines;
    paint::Scroll m_scroll;
    int m_height = 0;
    bool m_isAtEnd = true;
};

} // namespace hpcdeck::terminal
