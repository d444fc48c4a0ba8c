#pragma once

#include "services/kubernetes/kubectl.h"

#include <QDateTime>

namespace hpcdeck::kubernetes {

// A Deployment, StatefulSet, DaemonSet or Job, with its pods; or a pod that has none of those.
struct Component {
    enum class Trouble { None, Starting, Pending, Crashing };

    QString name;
    QString kind;
    qint64 ready = 0;
    qint64 wanted = 0;
    qint64 restarts = 0;
    Trouble trouble = Trouble::None; // The worst of its pods'.
    QString message;
    QString address; // Of its load balancer, with the port.
    QStringList pods;
};

QString nameOf(const QJsonValue& item);
QDateTime timeOf(const QJsonValue& text);
// Undefined where the item has no condition of that type.
QJsonValue conditionOf(const QJsonValue& item, const QString& type);

// What a namespace holds at one moment.
class Contents {
public:
    explicit Contents(const QJsonArray& items);
    static Contents of(const Kubectl& kubectl);

    QList<QJsonValue> all(const QString& kind) const { return m_byKind.value(kind); }
    // By name.
    QList<Component> components() const;
    // What its latest warning says; empty where it has none.
    QString warningAbout(const QJsonValue& item) const;

private:
    void addPod(const QJsonValue& pod, Component& component) const;
    QString addressOf(const QJsonValue& workload) const;

    QHash<QString, QList<QJsonValue>> m_byKind;
};

// The last lines of each of its containers. Of one that has crashed, they are from before the crash.
QString logOf(const QString& component, int lines, const Kubectl& kubectl);

} // namespace hpcdeck::kubernetes
