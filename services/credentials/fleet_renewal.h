#pragma once

#include "services/store/services.h"

namespace hpcdeck::credentials {

struct Renewal {
    QString cluster;
    int version = 0; // The Vault entry's new one.
    std::optional<Error> failure;
};

// The clusters that have a password to renew; with `onlyDue`, those past their maximum age.
QStringList renewableClusters(const store::Store& store, bool onlyDue);

// Asks once, then renews a few at a time. One failure stops no other.
QList<Renewal> rotateFleet(const QStringList& names, bool revoke, Services& with, Progress& progress);

} // namespace hpcdeck::credentials
