#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

// An acknowledged finding is still shown, but is no problem and raises no alert until the acknowledgement
// ends.

struct Acknowledgement {
    QString cluster;
    QString kind;
    QString until; // As `futureMoment` takes it. A week where it is empty.
    QString note;
};

// Returns when it ends.
QDateTime acknowledge(const Acknowledgement& given, Services& with);
void withdrawAcknowledgement(const QString& cluster, const QString& kind, Services& with);
// Marks a cluster's standing findings as such, notes which are acknowledged, and sorts them by urgency.
void applyAcknowledgements(QList<Finding>& findings, const Cluster& cluster);

} // namespace hpcdeck::monitor
