#include "ui/desktop/widgets/detail_pane.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/look.h"

#include <QScrollBar>

namespace hpcdeck::desktop {

DetailPane::DetailPane(const QString& name)
{
    setObjectName(name);
    setAccessibleName(name);
    setReadOnly(true);
    setTabChangesFocus(true);
    document()->setDocumentMargin(apart - tight);
}

void DetailPane::setDetails(const QString& title, const QList<details::DetailSection>& sections,
                            const QString& note)
{
    const auto escaped = [](const QString& text) {
        return printableLines(text).toHtmlEscaped().replace('\n', "<br>");
    };
    const QString muted = " style=\"color:" + colourOf(tables::Tone::Muted).name() + '"';
    QString html = title.isEmpty() ? QString() : "<h3>" + escaped(title) + "</h3>";
    html += note.isEmpty() ? QString() : "<p" + muted + '>' + escaped(note) + "</p>";
    for (const details::DetailSection& section : sections) {
        html += "<p style=\"margin-bottom:2px\"><b>" + escaped(section.title) +
                "</b></p><table cellspacing=\"2\">";
        for (const auto& [name, value] : section.fields) {
            html += "<tr><td" + muted + "><nobr>" + escaped(name) + "&nbsp;&nbsp;</nobr></td><td>" +
                    escaped(value) + "</td></tr>";
        }
        html += "</table>";
    }
    if (std::exchange(m_html, html) != html) {
        const int position = verticalScrollBar()->value();
        setHtml(html);
        verticalScrollBar()->setValue(position);
    }
}

} // namespace hpcdeck::desktop
