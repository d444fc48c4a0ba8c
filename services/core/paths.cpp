#include "services/core/paths.h"

#include "services/core/files.h"

#include <QDir>
#include <array>
#include <pwd.h>
#include <unistd.h>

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
    return makePrivateFolder(home.isEmpty() ? xdg(variable, fallback)
                                            : QDir::cleanPath(QDir(home).absoluteFilePath(name)));
}

} // namespace

User user()
{
    std::array<char, 4096> buffer{};
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? User{found->pw_name, found->pw_dir}
                            : User{QString::number(getuid()), QDir::homePath()};
}

QString expanded(const QString& typed)
{
    const bool isInHome = typed == "~" || typed.startsWith("~/");
    return isInHome ? QDir::homePath() + typed.sliced(1) : typed;
}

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
