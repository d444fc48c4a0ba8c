#include "ui/desktop/widgets/detail_pane.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"
#include "ui/desktop/widgets/look.h"

#include <QScrollBar>

namespace hpcdeck::desktop {

DetailPane::DetailPane(const QString& name)
{
    setObjectName(name);
    setAccessibleName(name);
    setOpenLinks(false);
    connect(this, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& number) { openLink(this, m_links.value(number.fragment().toInt())); });
    setMinimumWidth(300);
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
    html += note.isEmpty() ? QString() : "<p" + muted + '>' + escaped(prose(note)) + "</p>";
    m_links.clear();
    for (const details::DetailSection& section : sections) {
        html += "<p style=\"margin-bottom:2px\"><b>" + escaped(section.title) +
                "</b></p><table cellspacing=\"2\">";
        for (const auto& [name, value] : section.fields) {
            QString shown = escaped(value);
            if (section.links.contains(name)) {
                shown = "<a href=\"#" + QString::number(m_links.size()) + "\">" + shown + "</a>";
                m_links << section.links[name];
            }
            html += "<tr><td" + muted + "><nobr>" + escaped(name) + "&nbsp;&nbsp;</nobr></td><td>" + shown +
                    "</td></tr>";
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
