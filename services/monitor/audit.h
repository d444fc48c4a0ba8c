#pragma once

#include "services/core/finding.h"
#include "services/core/progress.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

// Who can get in? Compares each node with what the module has set: accounts, authorized keys, sudo rights,
// passwords and sshd's settings. The nodes answer with names and fingerprints, and with no hash or key. Who
// may log in, and when they last did, comes as findings that are no problem.
QList<Finding> audit(const Cluster& cluster, Services& services, Progress& progress);
// In a sentence.
QString verdictOfAudit(const QList<Finding>& findings);

// What should be found on a node.
struct ExpectedAccess {
    QString admin;
    QStringList users;                 // With the consumer.
    QStringList mayLogIn;              // On this node.
    QMultiHash<QString, QString> keys; // Fingerprints, by account.
};
// The findings in one node's answer.
QList<Finding> readAudit(const QByteArray& answer, const ExpectedAccess& expected, const QString& cluster);

} // namespace hpcdeck::monitor
