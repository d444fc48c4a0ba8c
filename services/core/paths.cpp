#include "services/core/paths.h"

#include "services/core/files.h"

#include <QDir>

namespace hpcdeck::paths {
namespace {

QString xdg(const char* variable, const QString& fallback)
{
    const QString base = qEnvironmentVariable(variable);
    return (base.startsWith('/') ? base : QDir::homePath() + '/' + fallback) + "/hpcdeck";
}

QString own(const QString& name, const char* variable, const QString& fallback)
{
    const QString home = qEnvironmentVariable("HPCDECK_HOME");
    return makePrivateFolder(home.isEmpty() ? xdg(variable, fallback) : QDir::cleanPath(QDir(home).absoluteFilePath(name)));
}

} // namespace

QString data()
{
    return own("data", "XDG_DATA_HOME", ".local/share");
}

QString state()
{
    return own("state", "XDG_STATE_HOME", ".local/state");
}

QString cache()
{
    return xdg("XDG_CACHE_HOME", ".cache");
}

} // namespace hpcdeck::paths
