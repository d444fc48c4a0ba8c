#pragma once

#include <QString>

// The embedded Vault's process. Only one runs on a storage, and it follows the storage where that is moved.
// Whoever starts or stops it holds the lock that `embedded::open` takes.
namespace hpcdeck::vault::embedded::server {

// Holds the storage, and what tells of its keys. It may not exist.
QString folder();
QString storage();
QString logFile();

// Whether one runs on the storage where that is now. Only then is its port trusted with the token.
bool isServing();
QString address();

// Ends first any that still runs on where the storage was.
void start();
// False where none was running. Throws where it does not end.
bool stop();

} // namespace hpcdeck::vault::embedded::server
