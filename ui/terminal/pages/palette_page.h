#pragma once

#include "models/search/palette.h"
#include "ui/terminal/page.h"
#include "ui/terminal/screen/line_editor.h"

namespace hpcdeck::terminal {

// The command palette: a line to type, and what matches it.
class PalettePage : public Page {
public:
    // `subject` is that of the page below it, and `cluster` the one that a command means.
    PalettePage(Deck& deck, const QString& subject, const QString& cluster);

    QString title() const override { return "Search"; }
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;
    bool isAsking() const override { return true; }

private:
    void open(const tables::Link& link);

    search::Palette m_palette;
    LineEditor m_typed;
    paint::Scroll m_scroll;
    int m_cursor = 0;
};

} // namespace hpcdeck::terminal
