#pragma once

#include "ui/terminal/page.h"
#include "ui/terminal/places.h"

namespace hpcdeck::terminal {

// Sections of fields, to read and scroll.
class TextPage : public Page {
public:
    TextPage(Deck& deck, QString subject, QString title, QList<details::DetailSection> sections = {});

    // Reads the sections on another thread, and shows them or why there are none.
    void load(const std::function<QList<details::DetailSection>()>& read);

    QString title() const override { return m_title; }
    QString note() const override
    {
        return m_lines > m_height ? QString("%1%").arg(100 * (m_scroll.top + m_height) / m_lines) : QString();
    }
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override
    {
        return paint::Scroll::move(key.name, m_scroll.top, m_lines - m_height + 1, m_height);
    }
    void refresh() override;

    std::function<void()> onRefresh;
    QList<Binding> ownBindings;

private:
    QString m_title;
    QList<details::DetailSection> m_sections;
    paint::Scroll m_scroll;
    int m_lines = 0;
    int m_height = 0;
};

Page* makeHelpPage(Deck& deck, const QList<Binding>& keys, const QList<Jump>& places);

} // namespace hpcdeck::terminal
