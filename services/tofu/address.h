#pragma once

#include <QString>

// What a resource's address tells, such as module.hpc.random_password.consumer.
namespace hpcdeck::tofu {

QString resourceTypeOf(const QString& address);
// False for one that lives only in the state, on this machine or in Vault.
bool isInCloud(const QString& address);

} // namespace hpcdeck::tofu
