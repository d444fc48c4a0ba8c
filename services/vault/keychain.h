#pragma once

#include "services/core/secret.h"
#include <QFileInfo>

#include <QString>

#include <optional>

// The operating system's keychain. Each call blocks, and can be made from any thread.
namespace hpcdeck::vault::keychain {

// Why it cannot be used; empty where it can.
QString problem();
bool write(const QString& name, const Secret& secret);
std::optional<Secret> read(const QString& name);

// Without this check, D-Bus would start a session bus just for us.
inline bool hasDesktopSession()
{
    return !qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS") ||
           QFileInfo::exists(qEnvironmentVariable("XDG_RUNTIME_DIR") + "/bus");
}

} // namespace hpcdeck::vault::keychain
