#pragma once

#include "services/core/secret.h"

namespace hpcdeck::vault {

// The token that the `vault` program would use: from VAULT_TOKEN, or else from its token helper, which by
// default is the file ~/.vault-token. Empty where there is none.
Secret tokenOfVaultProgram(const QString& address);

} // namespace hpcdeck::vault
