#include "ui/desktop/session/layout.h"

#include "services/core/paths.h"

#include <QCoreApplication>
#include <QPointer>

namespace hpcdeck {

QSettings& layoutMemory()
{
    static QPointer<QSettings> settings;
    if (const QString file = paths::state() + "/window.ini"; !settings || settings->fileName() != file) {
        settings = new QSettings(file, QSettings::IniFormat, QCoreApplication::instance());
    }
    return *settings;
}

bool rememberSplitter(QSplitter* splitter, const QString& name)
{
    const QString key = "splitters/" + name;
    QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                     [splitter, key] { layoutMemory().setValue(key, splitter->saveState()); });
    return splitter->restoreState(layoutMemory().value(key).toByteArray());
}

} // namespace hpcdeck
