#pragma once

#include "services/core/finding.h"
#include "services/vault/vault.h"

namespace hpcdeck::deploy {

// An entry that hpcdeck's own policy allows, and no deployment has.
constexpr auto spareEntry = "secret/hpcdeck/state/probe";

// The settings of Vault's mount that would fail a deployment, which are critical, or harm it later.
QList<Finding> findingsAboutMount(vault::Vault& vault);

} // namespace hpcdeck::deploy
