#pragma once

#include "models/details/job_text.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// One job: its story, or in its place its output or its script.
class JobPage : public Page {
public:
    JobPage(Deck& deck, const QString& cluster);

    void reveal(const tables::Link& link) override { m_job.open(link.key); }
    QString title() const override { return m_job.details().title; }
    QString note() const override { return m_job.details().state.text; }
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;
    void refresh() override;

private:
    paint::Element drawStory(QSize size);
    paint::Element drawText(const details::JobText& text, QSize size);
    void showText(details::JobText::Kind kind);
    QList<Binding> storyBindings();

    details::LiveJob m_job;
    std::unique_ptr<details::JobText> m_text; // Null while the story is shown.
    QStringList m_textLines;
    paint::Scroll m_scroll;
    int m_lines = 0;
    int m_height = 1;
    int m_shift = 0; // Sideways, in characters.
    bool m_staysAtEnd = false;
};

} // namespace hpcdeck::terminal
