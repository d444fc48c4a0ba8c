#pragma once

#include "services/cloud/account_file.h"

namespace hpcdeck::cloud {

// From variables, JSON, the console's CSV, or a file of profiles. A profile with no keys is kept by its name.
vault::SecretValues readAwsAccount(const AccountFile& file);
// The keys that a profile has now. Where they come from SSO, a role or a program, the AWS CLI fetches them.
vault::SecretValues keysOfAwsProfile(const QString& profile, const Progress& progress);

} // namespace hpcdeck::cloud
