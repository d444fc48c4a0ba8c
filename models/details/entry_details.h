#pragma once

#include "models/details/section.h"
#include "services/vault/vault.h"

namespace hpcdeck::details {

// "Version 2, written 3 d ago. Keys: …".
QString glanceAt(const vault::VaultEntry& entry, const QDateTime& due = {});
QList<DetailSection> detailsOf(const vault::VaultEntry& entry, const QString& owner);

} // namespace hpcdeck::details
