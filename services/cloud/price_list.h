#pragma once

#include "services/store/cluster.h"

namespace hpcdeck::cloud {

// What an hour of each part of a cluster costs.
struct PriceList {
    struct OfMachine {
        double on = 0;
        double off = 0; // Of the copy of its disk.
    };

    QString currency;
    double fixed = 0; // Of all that is no machine, and of the volumes that machines boot from.
    QMap<QString, OfMachine> flavors;

    // A group's own price goes before its flavor's.
    store::ListPrice totalFor(const store::ClusterSpec& spec) const;
    // As the module's input `prices`.
    static PriceList ofInput(const QJsonObject& input);
    QJsonObject asInput() const;
};

} // namespace hpcdeck::cloud
