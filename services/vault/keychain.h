#pragma once

#include "services/core/secret.h"

#include <QString>

#include <optional>

// The operating system's keychain. Each call blocks, and can be made from any thread.
namespace hpcdeck::vault::keychain {

// Why it cannot be used; empty where it can.
QString problem();
bool write(const QString& name, const Secret& secret);
std::optional<Secret> read(const QString& name);

} // namespace hpcdeck::vault::keychain
