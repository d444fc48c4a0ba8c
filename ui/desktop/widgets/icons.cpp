#include "ui/desktop/widgets/icons.h"

#include "ui/desktop/widgets/look.h"
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>

namespace hpcdeck::desktop {
namespace {

constexpr auto iconFont = "Material Icons";

// The font draws an icon's name as that icon.
class GlyphIcon : public QIconEngine {
public:
    explicit GlyphIcon(QString name) : m_name(std::move(name)) {}

    QIconEngine* clone() const override { return new GlyphIcon(m_name); }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        QFont font(iconFont);
        font.setPixelSize(area.height());
        painter->save();
        painter->setFont(font);
        painter->setPen(colourOf(tables::Tone::Muted));
        painter->setOpacity(mode == QIcon::Disabled ? 0.5 : 1);
        painter->drawText(area, Qt::AlignCenter, m_name);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    QString m_name;
};

} // namespace

QIcon iconCalled(const QString& name)
{
    static const bool isInstalled = QFontDatabase::hasFamily(iconFont);
    return isInstalled && !name.isEmpty() ? QIcon(new GlyphIcon(name)) : QIcon();
}

QIcon iconFor(const QString& title)
{
    static const QHash<QString, QString> names{{"All clusters", "apps"},
                                               {"Alerts", "notifications"},
                                               {"Vault", "lock"},
                                               {"Settings", "settings"},
                                               {"Overview", "dashboard"},
                                               {"Nodes", "dns"},
                                               {"Components", "widgets"},
                                               {"Jobs", "list_alt"},
                                               {"Scheduling", "schedule"},
                                               {"Credentials", "vpn_key"},
                                               {"People", "group"},
                                               {"Activity", "history"},
                                               {"Setup", "tune"},
                                               {"Drain", "pause_circle_outline"},
                                               {"Resume", "play_circle_outline"},
                                               {"Down", "highlight_off"},
                                               {"Reboot", "restart_alt"},
                                               {"Up", "play_circle_outline"},
                                               {"Inactive", "block"},
                                               {"Edit", "edit"},
                                               {"Change", "edit"},
                                               {"Delete", "delete"},
                                               {"Cancel", "cancel"},
                                               {"Hold", "pause_circle_outline"},
                                               {"Release", "play_circle_outline"},
                                               {"Requeue", "replay"},
                                               {"Undo", "undo"},
                                               {"Renew", "autorenew"},
                                               {"Hand over", "send"},
                                               {"View", "visibility"},
                                               {"More", "more_horiz"},
                                               {"Manage", "build"},
                                               {"Open terminal", "terminal"}};
    return iconCalled(names.value(title));
}

} // namespace hpcdeck::desktop
