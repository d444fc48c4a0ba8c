#pragma once

#include "models/tables/table.h"
#include "services/core/finding.h"
#include "services/store/store.h"

namespace hpcdeck::details {

// Whether alerts would reach the operator, in the words of every console.
struct AlertStatus {
    bool isWatching = false;
    bool isServiceOn = false;
    bool hasWebhook = false;
    bool hasCommand = false;
    QList<Finding> failures;

    // It reads the disk.
    static AlertStatus of(const store::Store& store);
    // "Alerts are on".
    tables::Cell headline() const;
    QString explanation() const;
    QString webhookNote() const { return hasWebhook ? "Its URL is stored in Vault." : "None is set."; }
};

} // namespace hpcdeck::details
