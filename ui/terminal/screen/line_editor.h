#pragma once

#include "ui/terminal/screen/keys.h"
#include "ui/terminal/screen/paint.h"

namespace hpcdeck::terminal {

// One line that is being typed. A line break in it shows as a sign.
class LineEditor {
public:
    explicit LineEditor(QString text = {}, bool masked = false)
        : m_text(std::move(text)), m_cursor(m_text.size()), m_masked(masked)
    {
    }

    // True where the text has changed.
    bool take(const Key& key, bool severalLines = false);
    const QString& text() const { return m_text; }
    // Leaves it empty.
    QString release();
    paint::Element draw(int width) const;

private:
    QString m_text;
    qsizetype m_cursor;
    bool m_masked;
};

} // namespace hpcdeck::terminal
