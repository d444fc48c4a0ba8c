#pragma once

#include "models/details/section.h"
#include "services/credentials/owners.h"
#include "services/store/services.h"

namespace hpcdeck::details {

// Of the Vault that is current. It reads the store.
credentials::Owners ownersIn(Services& services);
// The last part of a path, with its owner before it where it is a deployment's id, which says nothing to an
// operator.
QString labelOf(const QString& part, const QString& owner);

QList<DetailSection> detailsOf(const vault::VaultEntry& entry, const QString& owner);

} // namespace hpcdeck::details
