#pragma once

#include "services/core/finding.h"

#include <QDateTime>
#include <QJsonObject>
#include <QSet>

namespace hpcdeck::monitor {

// That findings of one kind have begun or ended on one cluster.
struct Alert {
    QString cluster; // Empty for one about Vault.
    QString kind;
    Severity severity = Severity::Warning;
    bool hasBegun = true;
    QString text;

    // As Slack's and Mattermost's webhooks take it. Its text mentions nobody, and links to nothing.
    QJsonObject json() const;
};

// What has been told of one cluster's problems. Each node of a finding counts by itself, so a second one that
// fails is news. A problem that comes back within a quarter of an hour of its end is told again, and then its
// end only once it has stayed away for that long.
class AlertState {
public:
    AlertState(QString cluster, QJsonObject state) : m_cluster(std::move(cluster)), m_state(std::move(state))
    {
    }

    // Unless the findings are `complete`, as they are not where the cluster does not answer, nothing ends.
    QList<Alert> look(const QList<Finding>& findings, bool complete, const QDateTime& now);
    const QJsonObject& state() const { return m_state; }
    // Whether its beginning has been told, and its end has not.
    bool isOpen(const QString& kind, const QString& subject) const;

private:
    QList<Alert> beginnings(const QList<Finding>& findings, QSet<QString>& seen);
    QList<Alert> endings(const QSet<QString>& seen, bool complete, const QDateTime& now);

    QString m_cluster;
    QJsonObject m_state; // By kind and subject.
};

} // namespace hpcdeck::monitor
