#include "ui/desktop/widgets/stat_tile.h"

#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {

StatTile::StatTile(const details::Figure& figure)
    : m_value(new Text("–", "figure", false)), m_note(new Text(" ", "muted"))
{
    setProperty("role", "card");
    setAccessibleName(figure.title);
    m_value->setMinimumWidth(1);
    QPushButton* more = button(
        figure.link.title, [this, link = figure.link] { openLink(this, link); }, "link");
    more->setCursor(Qt::PointingHandCursor);
    QVBoxLayout* layout =
        column({new Text(figure.title, "muted", false), m_value, m_note, Stretch(), more}, 2);
    layout->setContentsMargins(apart, apart - tight, near, near);
    setLayout(layout);
}

void StatTile::setFigure(const details::Figure& figure)
{
    m_value->put(figure.value);
    // A line breaks between notes, and never inside one.
    m_note->put(QStringList(figure.notes).replaceInStrings(" ", "\u00a0").join(", "));
}

} // namespace hpcdeck::desktop
