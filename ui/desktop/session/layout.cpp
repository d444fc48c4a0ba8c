#include "ui/desktop/session/layout.h"

#include "services/core/paths.h"

#include <QCoreApplication>
#include <QPointer>

namespace hpcdeck::desktop {

QSettings& layoutMemory()
{
    static QPointer<QSettings> settings;
    if (const QString file = paths::state() + "/window.ini"; !settings || settings->fileName() != file) {
        settings = new QSettings(file, QSettings::IniFormat, QCoreApplication::instance());
    }
    return *settings;
}

QString lastViewOf(const QString& cluster)
{
    // Release 0.2 kept a tab's number.
    static const QStringList numbered{"overview",  "nodes",       "partitions", "jobs",    "reservations",
                                      "resources", "credentials", "activity",   "settings"};
    const QString earlier = numbered.value(layoutMemory().value("tabs/" + cluster).toInt());
    return layoutMemory().value("views/" + cluster, earlier).toString();
}

void rememberView(const QString& cluster, const QString& view)
{
    layoutMemory().setValue("views/" + cluster, view);
}

bool rememberSplitter(QSplitter* splitter, const QString& name)
{
    const QString key = "splitters/" + name;
    QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                     [splitter, key] { layoutMemory().setValue(key, splitter->saveState()); });
    return splitter->restoreState(layoutMemory().value(key).toByteArray());
}

} // namespace hpcdeck::desktop
