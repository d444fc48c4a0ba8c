#include "ui/desktop/widgets/stat_tile.h"

#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {

StatTile::StatTile(const details::Figure& figure)
    : m_value(new Text("–", "figure", false)), m_note(new Text(" ", "muted")), m_share(new QProgressBar)
{
    setProperty("role", "card");
    setAccessibleName(figure.title);
    m_value->setMinimumWidth(1);
    m_share->setTextVisible(false);
    m_share->setAccessibleName(figure.title);
    QPushButton* more = button(
        figure.link.title, [this, link = figure.link] { openLink(this, link); }, "link");
    more->setCursor(Qt::PointingHandCursor);
    QVBoxLayout* layout =
        column({new Text(figure.title, "muted", false), m_value, m_share, m_note, Stretch(), more}, 2);
    layout->setContentsMargins(apart, apart - tight, apart, near);
    setLayout(layout);
}

void StatTile::setFigure(const details::Figure& figure)
{
    m_value->put(figure.value);
    m_share->setVisible(figure.share.has_value());
    m_share->setValue(qRound(100 * figure.share.value_or(0)));
    // A line breaks between notes, and never inside one.
    m_note->put(QStringList(figure.notes).replaceInStrings(" ", "\u00a0").join(", "));
}

} // namespace hpcdeck::desktop
